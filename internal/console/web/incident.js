// An action that did not end as it should have, and what can be done about it.
import { post } from "./api.js";
import { announce, badge, byId, element, pictureButton, reconcile, sentence, terms } from "./dom.js";
import { confirmRevert } from "./machine.js";

const labels = { undo: "Undo", back: "Go back", revert: "Revert…", takeover: "Take over", carry_on: "Carry on" };

export function showIncident(incident) {
  const keyOf = (open) => `${open.id} ${open.remedies}`;
  reconcile(byId("incident"), incident ? [incident] : [], keyOf, card, byId("approvals-title"));
}

function card(incident) {
  const title = `After the ${incident.subject}`;
  const path = `incidents/${incident.id}`;
  const choose = (remedy) => {
    const answer = () => post(`${path}/${remedy}`);
    return remedy === "revert" ? confirmRevert(incident.snapshot, answer) : answer();
  };
  announce(`${title}: ${incident.reason}.`);
  return element("article", { ariaLabel: title },
    element("div", { className: "heading" }, incident.halted ? badge("Incident · agent stopped", "bad") : badge("Incident", "warn")),
    element("div", {}, element("h3", {}, title), element("p", {}, sentence(incident.reason))),
    terms([["What changed", sentence(incident.changes)]]),
    pictureButton(`${path}/picture`, title, "The screen when this was found"),
    element("div", { className: "buttons" },
      ...incident.remedies.map((remedy) => element("button", { onclick: () => choose(remedy) }, labels[remedy]))));
}
