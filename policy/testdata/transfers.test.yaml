version: 1
tests:
  - {name: reading, expect: execute, rule: tiers.navigate,
     command: ls, target: {app: xterm}}
  - {name: allowed command, expect: announce, rule: tiers.edit,
     command: make test, target: {app: xterm}}
  - {name: confirmed command, expect: confirm, rule: commands.confirm,
     command: git commit -m a, target: {app: xterm}}
  - {name: denied command, expect: deny, rule: commands.deny,
     command: "ls; git -C a stash", target: {app: xterm}}
  - {name: denied host, expect: deny, rule: hosts.deny,
     command: curl denied.test/a, target: {app: xterm}}
  - {name: denied page type, expect: deny, rule: page_types.admin,
     command: curl http://a.test/admin, target: {app: xterm}}
  - {name: denied application, expect: deny, rule: applications.deny,
     command: vlc a.mp4, target: {app: xterm}}
  - {name: blocked application, expect: deny, rule: blocked_application,
     command: keepassxc-cli ls a, target: {app: xterm}}
  - {name: second operation, expect: deny, rule: roles.local,
     role: local, command: "sudo ls; rm a", target: {app: xterm}}
  - {name: upload by command, expect: deny, rule: uploads.hosts,
     command: "scp a other.test:", target: {app: xterm}}
  - {name: file input, expect: execute, rule: tiers.navigate,
     target: {app: chromium, role: push button, name: Upload, page_url: "http://files.test/a", states: [file_input]}}
  - {name: file input without the capability, expect: deny, rule: roles.local,
     role: local, target: {app: chromium, role: push button, name: Upload, page_url: "http://files.test/a", states: [file_input]}}
  - {name: file input on another site, expect: deny, rule: uploads.hosts,
     target: {app: chromium, role: push button, name: Upload, page_url: "http://other.test/a", states: [file_input]}}
  - {name: file input under a prohibition, expect: deny, rule: prohibitions.no uploads to the wiki,
     target: {app: chromium, role: push button, name: Upload, page_url: "http://files.test/wiki", states: [file_input]}}
  - {name: file in the folder, expect: confirm, rule: tiers.commitment,
     target: {app: chromium, role: push button, name: Upload, page_url: "http://files.test/a", states: [uploads], files: [/home/a/outbox/b/c.txt]}}
  - {name: file beside the folder, expect: deny, rule: uploads.folders,
     target: {app: chromium, role: push button, name: Upload, page_url: "http://files.test/a", states: [uploads], files: [/home/a/outbox/c, /home/a/outbox2/c]}}
  - {name: file above the folder, expect: deny, rule: uploads.folders,
     target: {app: chromium, role: push button, name: Upload, page_url: "http://files.test/a", states: [uploads], files: [/home/a/outbox/../c]}}
  - {name: unread files, expect: deny, rule: uploads.folders,
     target: {app: chromium, role: push button, name: Upload, page_url: "http://files.test/a", states: [uploads]}}
  - {name: paste by menu, expect: deny, rule: roles.local,
     role: local, target: {app: mousepad, role: menu item, name: Paste}}
  - {name: pasted address, expect: deny, rule: hosts.deny,
     action: paste, text: denied.test/a, target: {app: chromium, role: entry, states: [editable, address_bar]}}
  - {name: a few files dropped on the trash, expect: announce, rule: tiers.edit,
     from: {app: thunar}, target: {app: thunar, role: table cell, name: Trash, files: [/a, /b]}}
  - {name: many files dropped on the trash, expect: confirm, rule: tiers.commitment,
     from: {app: thunar, selected: 40}, target: {app: thunar, role: table cell, name: Trash}}
