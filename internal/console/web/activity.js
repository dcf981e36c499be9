// The action log, with its search, filters and details.
import { get } from "./api.js";
import { announce, badge, byId, element, factsOf, image, reconcile, riskOf, sentence, showDialog, terms, words } from "./dom.js";

const pageSize = 50;
const tones = { relayed: "good", verified: "good", pending: "warn", done: "", dropped: "", handed_over: "" };

const filters = byId("filters");
// before is the place of an older page, or 0 for the newest.
let before = 0;
let records = [];
// Only the answer to the latest query is shown.
let queries = 0;

export const outcomeOf = (record) => (record.outcome === "pending" ? "Waiting" : sentence(words(record.outcome)));

// What is not an agent's input has only a reason.
const isRemark = (record) => record.outcome === "done" || record.action === "check";

export const titleOf = (record) => (isRemark(record) ? record.reason : sentence(record.subject));

function decidersOf(record) {
  return (record.decided_by ?? []).map(({ name, via }) => (name ? `${name} (${words(via)})` : words(via))).join(", ");
}

export async function refreshLog() {
  const query = new URLSearchParams([...new FormData(filters), ["before", before], ["limit", pageSize]]);
  const mine = ++queries;
  const found = await get(`log?${query}`);
  if (mine !== queries) return;
  records = found;
  const body = byId("records");
  reconcile(body, records, (record) => [record.id, record.outcome, record.subject].join(), row, filters.elements.q);
  byId("no-records").hidden = records.length > 0;
  byId("older").hidden = records.length < pageSize;
  byId("newest").hidden = before === 0;
}

function row(record) {
  const time = new Date(record.time);
  const today = time.toDateString() === new Date().toDateString();
  const open = () => showDetail(records.find(({ id }) => id === record.id));
  return element("tr", {},
    element("td", { className: "quiet" }, today ? time.toLocaleTimeString() : time.toLocaleString()),
    element("td", {}, badge(outcomeOf(record), tones[record.outcome] ?? "bad")),
    element("td", {},
      element("button", { className: "plain", ariaHasPopup: "dialog", onclick: open }, titleOf(record)),
      !isRemark(record) && element("p", { className: "quiet" }, record.reason)),
    element("td", {}, record.policy && String(record.tier)),
    element("td", {}, decidersOf(record)));
}

function showDetail(record) {
  const figure = (moment, alt) => element("figure", {}, image(`log/${record.id}/${moment}`, alt), element("figcaption", {}, sentence(moment)));
  showDialog(titleOf(record),
    record.pictures && element("div", { className: "pictures" },
      figure("before", "The screen before, with the target marked"), figure("after", "The screen afterwards")),
    terms([
      ["Outcome", outcomeOf(record)], ["Reason", record.reason], ["Decided by", decidersOf(record)],
      ["Time", new Date(record.time).toLocaleString()], ...factsOf(record),
      ["Policy", record.policy && `tier ${record.tier}, ${record.decision} by ${record.rule}`],
      ["Retries", record.retries && String(record.retries)], ["Id", record.id],
    ]),
    record.policy && riskOf(record));
}

async function turnTo(place) {
  before = place;
  await refreshLog();
  announce(`Actions shown: ${records.length}`);
}

async function page(place) {
  await turnTo(place);
  byId("records").querySelector("button")?.focus();
}

filters.addEventListener("input", () => turnTo(0));
filters.addEventListener("submit", (event) => event.preventDefault());
byId("older").addEventListener("click", () => page(records.at(-1).seq));
byId("newest").addEventListener("click", () => page(0));
