# An rfbgate policy for benchmark tasks on a throwaway desktop.
version: 1
extends: evaluation

# The agent may type these into a password field, and could guess them a
# character at a time. Never list a real one.
test_passwords: [password]

# If the tasks need more of the sensitive pages:
# page_types:
#   checkout: allow
