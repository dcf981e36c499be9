# An agent that answers mail. Small mails go out unasked in office hours, up to
# a limit. The role "drafter" writes but never sends.
version: 1

roles:
  drafter:
    capabilities: [observe, click, scroll, type]

applications:
  allow: [thunderbird]

rate_limits:
  - {name: mail, operations: send, max: 20, per: 1h}

rules:
  - name: small mail in office hours
    match: {risk.operation: send, risk.tier: 3, risk.recipients: [1, 2]}
    when: >
      now.getHours("Europe/Berlin") >= 8 && now.getHours("Europe/Berlin") < 18
    decision: announce

classifier:
  thresholds: {recipients: 5}
