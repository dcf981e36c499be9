# Only listed applications and hosts, and every edit is confirmed. The lists
# start empty, so a file that extends this profile fills them.
version: 1
extends: default

applications:
  allow: []
hosts:
  allow: []

url_shapes:
  external_program: deny
  executable: deny

tiers:
  edit: confirm
