version: 1
tests:
  - name: goes to the identity provider
    target: {app: chromium, role: link, name: Continue, url: "https://example.okta.com/login", page_url: "https://crm.example.com/login"}
    expect: execute
  - name: a person types the password
    text: anything
    target: {app: chromium, role: password text, page_url: "https://example.okta.com/login", states: [editable, secret]}
    expect: handoff
  - name: signs in nowhere else
    target: {app: chromium, role: link, name: Continue, url: "https://staging.crm.example.com/login", page_url: "https://crm.example.com/"}
    expect: deny
    rule: page_types.login
  - name: fills in a form unasked
    text: Called back
    target: {app: chromium, role: entry, name: Note, page_url: "https://crm.example.com/contacts/7", states: [editable]}
    expect: announce
  - name: cannot export
    target: {app: chromium, role: push button, name: Export as CSV, page_url: "https://crm.example.com/contacts"}
    expect: deny
    rule: prohibitions.no export
  - name: the page table knows the admin page
    target: {app: chromium, role: link, name: Operations, url: /ops, page_url: "https://crm.example.com/"}
    expect: deny
    rule: page_types.admin
