// Signs in, and keeps the page in step with the gateway.
import { SignedOut, get, post, token } from "./api.js";
import { refreshLog } from "./activity.js";
import { showRequests } from "./approvals.js";
import { byId, setText } from "./dom.js";
import { showGrants } from "./grants.js";
import { showIncident } from "./incident.js";
import { refreshMachine } from "./machine.js";
import { markAction, showScreen } from "./screen.js";

const pollMs = 400;

let logSeq = -1;
let readingLog = false;

function showControl(status) {
  const [text, tone] = {
    running: ["Agent running", "good"],
    stopped: [`Stopped by ${status.by}`, "bad"],
    taken_over: [`Taken over by ${status.by}`, "warn"],
  }[status.control];
  setText(byId("control"), text);
  byId("control").className = `badge ${tone}`;
  // Stop never moves or turns into Resume, so that a second click on it is harmless.
  const resume = byId("resume");
  if (status.control === "running" && document.activeElement === resume) byId("stop").focus();
  resume.hidden = status.control === "running";
  setText(byId("desktop"), status.desktop);
  setText(byId("operator"), status.operator);
  document.title = status.pending.length > 0 ? `(${status.pending.length}) Waiting for you · rfbgate` : "rfbgate";
}

function troubleOf(status) {
  if (status.log_error) return `Actions are refused, since the log cannot be written: ${status.log_error}`;
  return status.connected ? "" : "The desktop is not connected. Input is refused until it is back.";
}

// A slow search must not hold up the requests.
async function followLog(seq, pending) {
  if (seq === logSeq || readingLog) return;
  readingLog = true;
  try {
    const [current] = await get(`log?limit=1&q=${pending?.id ?? ""}`);
    markAction(current);
    await refreshLog();
    if (!byId("vm").hidden) await refreshMachine();
    logSeq = seq;
  } finally {
    readingLog = false;
  }
}

async function refresh() {
  const status = await get("status");
  byId("sign-in").hidden = true;
  byId("console").hidden = false;
  setText(byId("trouble"), troubleOf(status));
  showControl(status);
  showIncident(status.incident);
  showRequests(status);
  showGrants(status.grants);
  showScreen(status);
  byId("vm").hidden = !status.has_vm;
  followLog(status.log_seq, status.pending[0]).catch((error) => setText(byId("failure"), `Cannot read the log: ${error.message}`));
}

function signOut() {
  token.forget();
  location.reload();
}

async function keepRefreshing() {
  try {
    await refresh();
  } catch (error) {
    if (error instanceof SignedOut) return signOut();
    setText(byId("trouble"), "The gateway does not answer. What you see may be out of date.");
  }
  setTimeout(keepRefreshing, pollMs);
}

async function signIn() {
  try {
    if (!token.get()) throw new Error("");
    await refresh();
    keepRefreshing();
  } catch (error) {
    setText(byId("sign-in-error"), error.message);
    byId("sign-in").hidden = false;
    byId("token").focus();
  }
}

byId("sign-in-form").addEventListener("submit", (event) => {
  event.preventDefault();
  token.set(byId("token").value);
  event.target.reset();
  signIn();
});
byId("sign-out").addEventListener("click", signOut);
for (const order of ["stop", "resume", "takeover"]) {
  byId(order).addEventListener("click", () => post(order));
}
addEventListener("ordered", ({ detail: error }) => {
  setText(byId("failure"), error ? `That did not work: ${error.message}` : "");
  refresh().catch(() => {}); // the next poll reports it
});

// A link can carry the token in its fragment, which is sent to no server.
const linked = new URLSearchParams(location.hash.slice(1)).get("token");
if (linked) {
  token.set(linked);
  history.replaceState(null, "", location.pathname);
}
signIn();
