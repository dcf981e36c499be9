# An agent that works in one internal application. It may open the sign-in
# pages of that application and of its identity provider, and no others.
version: 1
extends: strict

applications:
  allow: [chromium]
hosts:
  allow: [crm.example.com, example.okta.com]

exceptions:
  - origins: [https://crm.example.com, https://example.okta.com]
    page_types: [login]
    url_shapes: [identity_provider]

prohibitions:
  - name: no export
    match:
      page.host: crm.example.com
      target.labels: ["export*", "download all*"]
    reason: customer data stays in the CRM

rules:
  - name: fill in CRM forms
    match: {page.host: crm.example.com, risk.tier: 2}
    decision: announce

classifier:
  pages: [internal-app.pages.csv]
