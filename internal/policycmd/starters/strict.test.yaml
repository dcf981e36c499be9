version: 1
tests:
  - name: a listed host opens
    key: Return
    target: {app: chromium, role: entry, url: example.com/docs, states: [editable, address_bar]}
    expect: execute
  - name: another host does not
    key: Return
    target: {app: chromium, role: entry, url: example.org, states: [editable, address_bar]}
    expect: deny
    rule: hosts.allow
  - name: another application is denied
    target: {app: thunar, role: push button, name: Back}
    expect: deny
    rule: applications.allow
