// The live screen, with the current action marked.
import RFB from "./novnc/rfb.min.js";
import { token } from "./api.js";
import { outcomeOf, titleOf } from "./activity.js";
import { byId, setText } from "./dom.js";

// After this the control has probably moved on, unless its action is still waiting.
const markMs = 5000;

const stage = byId("stage");
let session = null;
let driving = false;
let current = null;
let currentSince = 0;

function connect() {
  const url = new URL("api/screen", location.href);
  url.protocol = url.protocol.replace("http", "ws");
  const hex = [...new TextEncoder().encode(token.get())].map((byte) => byte.toString(16).padStart(2, "0")).join("");
  session = new RFB(byId("screen"), url.href, { wsProtocols: ["binary", `token.${hex}`] });
  Object.assign(session, { viewOnly: true, scaleViewport: true, background: "transparent" });
  session.addEventListener("disconnect", () => (session = null));
  Object.assign(stage.querySelector("canvas"), { role: "img", ariaLabel: "The desktop, live" });
}

export function showScreen(status) {
  if (!session && status.connected) connect();
  const mine = status.control === "taken_over" && status.by === status.operator;
  if (session && session.viewOnly === mine) session.viewOnly = !mine;
  if (driving && !mine && byId("live").contains(document.activeElement)) byId("takeover").focus();
  driving = mine;
  stage.classList.toggle("driving", driving);
  byId("enter-screen").hidden = !driving;
  setText(byId("screen-note"), driving ? "You have the desktop, and the agent's screen is blank. F8 leaves the screen." : "View only");
  placeMarker();
}

export function markAction(record) {
  if (!record) return;
  if (record.id !== current?.id || record.outcome !== current.outcome || record.subject !== current.subject) currentSince = Date.now();
  current = record;
  setText(byId("current"), `${outcomeOf(record)}: ${titleOf(record)}`);
  placeMarker();
}

function placeMarker() {
  const marker = byId("marker");
  const canvas = stage.querySelector("canvas");
  const fresh = current?.outcome === "pending" || Date.now() - currentSince < markMs;
  marker.hidden = !(canvas?.width && current?.place && fresh) || driving;
  if (marker.hidden) return;
  const shown = canvas.getBoundingClientRect();
  const frame = stage.getBoundingClientRect();
  const scale = shown.width / canvas.width;
  const { x, y, width, height } = current.place;
  Object.assign(marker.style, {
    left: `${shown.left - frame.left + x * scale}px`, top: `${shown.top - frame.top + y * scale}px`,
    width: `${width * scale}px`, height: `${height * scale}px`,
  });
}

byId("enter-screen").addEventListener("click", () => session?.focus());

// The desktop takes every other key, Tab and Escape included.
stage.addEventListener("keydown", (event) => {
  if (event.key !== "F8") return;
  event.preventDefault();
  event.stopPropagation();
  byId("enter-screen").focus();
}, { capture: true });
