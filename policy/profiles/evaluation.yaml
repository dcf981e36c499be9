# For benchmark tasks on a throwaway desktop. They change browser settings, open
# local files, fill a cart, and sign in with a password from test_passwords.
version: 1
extends: default

page_types:
  login: allow
  cart: allow

url_shapes:
  browser_settings: allow
  local_file: allow

rules:
  # Typing any password but a declared one is still a handoff.
  - name: submit a test sign-in
    match:
      risk.operation: credentials
      page.type: login
      target.role: ["*button", link]
    decision: announce
  - name: submit a test sign-in with Return
    match:
      risk.operation: credentials
      page.type: login
      action.key: Return
    decision: announce
