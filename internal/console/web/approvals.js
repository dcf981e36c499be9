// The requests that wait for a person.
import { post } from "./api.js";
import { announce, badge, byId, element, factsOf, pictureButton, reconcile, riskOf, sentence, setText, terms } from "./dom.js";

// A click that was meant for the last request must not approve the next.
const armingMs = 700;

const lives = [["1 hour", 3600], ["8 hours", 28_800], ["1 day", 86_400], ["7 days", 604_800], ["30 days", 2_592_000]];

export function showRequests(status) {
  const list = byId("requests");
  const keyOf = (request) => `${request.id} ${request.decided_by?.length ?? 0}`;
  reconcile(list, status.pending, keyOf, (request) => card(request, status.operator), byId("approvals-title"));
  byId("no-requests").hidden = status.pending.length > 0 || Boolean(status.incident);
  status.pending.forEach((request, index) => {
    const left = Math.max(0, Math.round((new Date(request.expires) - new Date(status.time)) / 1000));
    setText(list.children[index].querySelector(".countdown"), `Denied in ${Math.floor(left / 60)}:${String(left % 60).padStart(2, "0")}`);
  });
}

function card(request, operator) {
  const title = sentence(request.subject);
  announce(`Waiting for you: ${title}. ${sentence(request.reason)}.`);
  const path = `approvals/${request.id}`;
  const handoff = request.needs > 1;
  return element("article", { ariaLabel: title },
    element("div", { className: "heading" },
      badge(`Tier ${request.tier} · ${handoff ? "handoff" : "confirm"} · ${request.risk.operation}`, handoff ? "bad" : "warn"),
      element("span", { className: "countdown quiet" })),
    element("div", {}, element("h3", {}, title), element("p", {}, sentence(request.reason))),
    terms([...factsOf(request), ["Would enter", request.input]]),
    riskOf(request),
    pictureButton(`${path}/picture`, title, "The screen, with the target marked"),
    handoff && element("p", {}, request.decided_by
      ? `${request.decided_by[0].name} has approved. A second operator must too.`
      : "Two different operators must approve, or one takes over and does it."),
    choices(request, path, operator));
}

function choices(request, path, operator) {
  const signed = request.decided_by?.some((by) => by.name === operator);
  const once = element("button", { className: "primary allow", disabled: true, onclick: () => post(`${path}/allow`) },
    request.needs > 1 ? "Approve" : "Allow once");
  setTimeout(() => (once.disabled = signed), armingMs);
  const buttons = element("div", { className: "buttons" }, once);
  const all = element("div", {}, buttons);

  const offer = (label, className, form) => {
    const opener = element("button", { className }, label);
    const show = (shown, focus) => {
      all.replaceChildren(shown);
      focus.focus();
    };
    opener.onclick = () => show(form, form.querySelector("input, select"));
    form.lastChild.append(element("button", { type: "button", onclick: () => show(buttons, opener) }, "Back"));
    buttons.append(opener);
  };
  if (request.always) offer("Allow always…", "always", grantForm(request, path));
  if (request.needs > 1) buttons.append(element("button", { onclick: () => post("takeover") }, "Take over and do it"));
  offer("Deny…", "deny", denialForm(path));
  return all;
}

function form(submit, button, ...fields) {
  const onsubmit = (event) => {
    event.preventDefault();
    submit();
  };
  return element("form", { onsubmit }, ...fields, element("div", { className: "buttons" }, button));
}

function denialForm(path) {
  const reason = element("input", { maxLength: 200 });
  return form(() => post(`${path}/deny`, { reason: reason.value }), element("button", { className: "danger" }, "Deny"),
    element("label", {}, "Reason, which the agent is told", reason));
}

function grantForm(request, path) {
  const life = element("select", {}, ...lives.map(([label, value], index) => element("option", { value, selected: index === 1 }, label)));
  const uses = element("input", { type: "number", min: 1, placeholder: "No cap" });
  const amount = element("input", { type: "number", min: 0.01, step: 0.01, placeholder: "No cap" });
  const always = () => ({ seconds: Number(life.value), max_uses: Number(uses.value), max_amount: Number(amount.value) });
  return form(() => post(`${path}/allow`, { always: always() }), element("button", { className: "primary" }, "Allow and grant"),
    element("fieldset", {},
      element("legend", {}, "From now on, allow ", element("strong", {}, request.always)),
      element("label", {}, "For", life),
      element("label", {}, "Further uses", uses),
      request.risk.scope?.amount && element("label", {}, "Total amount", amount)));
}
