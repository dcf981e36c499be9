# An rfbgate policy. For completion in an editor, save the output of
# "rfbgate policy schema" and name it as this file's JSON Schema.
version: 1
extends: default

applications:
  deny: []          # such as [xterm, "*terminal*"]
hosts:
  deny: []          # such as [example.org, 10.0.0.0/8]

# The default profile denies login pages. This lifts that at one origin.
# exceptions:
#   - origins: [https://intranet.example.com]
#     page_types: [login]

# Denied whatever a rule says.
prohibitions:
  - name: no payments
    match: {risk.operation: pay}
    reason: this agent never spends money

# The first rule that applies decides in place of the tier's default.
rules:
  - name: mail to many
    when: risk.operation == "send" && risk.recipients > 3
    decision: handoff
