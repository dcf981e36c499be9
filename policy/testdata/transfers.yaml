version: 1
roles:
  local: {capabilities: all, without: [upload, delete, paste]}
applications: {deny: [vlc]}
hosts: {deny: [denied.test]}
commands:
  allow: [make test, curl]
  confirm: [git commit]
  deny: [git stash]
uploads:
  folders: [/home/*/outbox]
  hosts: [files.test]
clipboard_out: true
prohibitions:
  - {name: no uploads to the wiki, match: {risk.operation: upload, page.path: /wiki}}
