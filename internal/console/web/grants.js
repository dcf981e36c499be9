// The standing grants.
import { post } from "./api.js";
import { byId, element, reconcile, sentence } from "./dom.js";

export function showGrants(grants) {
  reconcile(byId("grants"), grants, (grant) => `${grant.id} ${grant.uses}`, item, byId("grants-title"));
  byId("no-grants").hidden = grants.length > 0;
}

function item(grant) {
  const until = new Date(grant.expires).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
  const details = [
    `From ${grant.by}, until ${until}`,
    `uses: ${grant.uses}${grant.max_uses ? ` of ${grant.max_uses}` : ""}`,
    grant.max_amount && `spent: ${grant.spent.toFixed(2)} of ${grant.max_amount.toFixed(2)} ${grant.currency ?? ""}`,
  ];
  return element("li", {},
    element("div", {}, element("strong", {}, sentence(grant.covers)), element("p", { className: "quiet" }, details.filter(Boolean).join(" · "))),
    element("button", { ariaLabel: `Revoke ${grant.covers}`, onclick: () => post(`grants/${grant.id}/revoke`) }, "Revoke"));
}
