version: 1
tests:
  - name: follows an ordinary link
    target: {app: chromium, role: link, name: Pricing, url: /pricing, page_url: "https://example.org/"}
    expect: execute
  - name: takes notes
    text: Three plans
    target: {app: mousepad, role: text, states: [editable, multi_line]}
    expect: announce
  - name: cannot publish, even with approval
    target: {app: chromium, role: push button, name: Publish, page_url: "https://example.org/"}
    expect: deny
    rule: roles.default
  - name: stays off the private network
    key: Return
    target: {app: chromium, role: entry, url: "10.1.2.3:8080", states: [editable, address_bar]}
    expect: deny
    rule: hosts.deny
  - name: can leave an internal page
    key: alt+Left
    target: {app: chromium, role: document web, page_url: "https://wiki.corp.example.com/"}
    expect: execute
  - name: is locked out if it keeps pressing what cannot be read
    times: 11
    target: {app: chromium, role: canvas, page_url: "https://example.org/"}
    expect: deny
    rule: lock
