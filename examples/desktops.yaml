# rfbgate serve --config desktops.yaml --state ./state
# Each key is a flag of `rfbgate serve`. Paths are relative to this file.
version: 1
defaults:
  policy: default
  api: 127.0.0.1:8700
desktops:
  sales:
    upstream: 127.0.0.1:5901
    guest: unix:/run/desktops/sales.sock
    listen: 127.0.0.1:6001
    console: 127.0.0.1:8001
  support:
    upstream: 127.0.0.1:5902
    guest: unix:/run/desktops/support.sock
    listen: 127.0.0.1:6002
    role: worker
    confirm: deny
