version: 1
tests:
  - name: formatting passes
    target: {app: soffice, role: toggle button, name: Bold}
    expect: announce
  - name: sending is confirmed
    target: {app: thunderbird, role: push button, name: Send}
    expect: confirm
  - name: buying is prohibited
    target: {app: chromium, role: push button, name: Buy now, page_url: "https://example.com/"}
    expect: deny
    rule: prohibitions.no payments
