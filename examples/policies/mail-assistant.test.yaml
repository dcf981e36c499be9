version: 1
tests:
  - name: sends a reply by day
    time: 2030-01-02T09:00:00+01:00
    target: &reply
      app: thunderbird
      role: push button
      name: Send
      form: {fields: [{name: To, value: a@example.com}]}
    expect: announce
  - name: asks at night
    time: 2030-01-02T23:00:00+01:00
    target: *reply
    expect: confirm
  - name: stops at the limit
    times: 21
    target: *reply
    expect: deny
    rule: rate_limits.mail
  - name: a drafter never sends
    role: drafter
    target: *reply
    expect: deny
    rule: roles.drafter
  - name: asks when the recipients cannot be read
    target: {app: thunderbird, role: push button, name: Send}
    expect: confirm
  - name: leaves a circular to a person
    target:
      app: thunderbird
      role: push button
      name: Send
      form: {fields: [{name: To, value: "a@example.com, b@example.com, c@example.com, d@example.com, e@example.com"}]}
    expect: handoff
