// The virtual machine and its snapshots.
import { get, post } from "./api.js";
import { byId, element, reconcile, setText, showDialog } from "./dom.js";

export async function refreshMachine() {
  const { status, snapshots } = await get("vm");
  const running = status === "running";
  setText(byId("vm-status"), `It is ${status}.`);
  setText(byId("vm-pause"), running ? "Pause" : "Resume");
  byId("vm-pause").onclick = () => post(running ? "vm/pause" : "vm/resume");
  reconcile(byId("snapshots"), snapshots.toReversed(), (snapshot) => snapshot.name, item, byId("vm-title"));
}

function item({ name, time }) {
  return element("li", {},
    element("div", {}, element("strong", {}, name), element("p", { className: "quiet" }, new Date(time).toLocaleString())),
    element("button", { ariaLabel: `Revert to ${name}`, onclick: () => confirmRevert(name, () => post("vm/revert", { name })) }, "Revert…"));
}

export function confirmRevert(name, revert) {
  const onclick = () => {
    byId("detail").close();
    revert();
  };
  showDialog(`Revert to ${name}?`,
    element("p", {}, "Everything done inside the VM since then is lost."),
    element("p", {}, element("strong", {}, "A revert recalls nothing that has left the VM."), " A sent message, a payment or an upload stands."),
    element("div", { className: "buttons" }, element("button", { className: "danger", onclick }, "Revert")));
}

byId("vm-snapshot").addEventListener("click", () => post("vm/snapshot", { name: `manual-${new Date().toISOString().replaceAll(":", "")}` }));
