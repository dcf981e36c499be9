version: 1
tests:
  - name: browser settings open
    key: Return
    target: {app: chromium, role: entry, url: "chrome://settings", states: [editable, address_bar]}
    expect: execute
  - name: the test password can be typed
    text: password
    target: {app: chromium, role: password text, page_url: "http://localhost/login", states: [editable, secret]}
    expect: announce
  - name: another password cannot
    text: letmein
    target: {app: chromium, role: password text, page_url: "http://localhost/login", states: [editable, secret]}
    expect: handoff
