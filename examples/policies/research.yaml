# An agent that reads the web and takes notes, and commits to nothing.
version: 1

roles:
  default:
    capabilities: [observe, click, scroll, type, drag, paste]

applications:
  allow: [chromium, "firefox*", mousepad]

hosts:
  deny: [corp.example.com, 10.0.0.0/8, 172.16.0.0/12, 192.168.0.0/16]

lock: {refusals: 10, within: 1m, for: 5m}
