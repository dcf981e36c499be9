# An rfbgate policy that denies every application and host not listed here,
# and has every edit confirmed.
version: 1
extends: strict

applications:
  allow: [chromium, "firefox*"]
hosts:
  allow: [example.com]      # with its subdomains
