// Building blocks. Text only ever enters the page as text nodes.
import { picture } from "./api.js";

export const byId = (id) => document.getElementById(id);

export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.filter(Boolean));
  return made;
}

/** Leaves equal text alone, since a screen reader repeats a live region that is written again. */
export function setText(node, text) {
  if (node.textContent !== text) node.textContent = text;
}

export const announce = (text) => setText(byId("announcement"), text);

export const sentence = (text) => text.charAt(0).toUpperCase() + text.slice(1);

export const words = (name) => name.replaceAll("_", " ");

export const badge = (text, tone = "") => element("span", { className: `badge ${tone}` }, text);

/**
 * Makes the container's children match the items. One whose key is unchanged
 * stays as it is, so that the focus and what was typed survive each refresh.
 */
export function reconcile(container, items, keyOf, build, fallbackFocus) {
  const focused = container.contains(document.activeElement);
  const kept = new Map([...container.children].map((child) => [child.dataset.key, child]));
  const wanted = items.map((item) => {
    const child = kept.get(keyOf(item)) ?? build(item);
    child.dataset.key = keyOf(item);
    return child;
  });
  for (const child of kept.values()) {
    if (!wanted.includes(child)) child.remove();
  }
  wanted.forEach((child, index) => {
    if (container.children[index] !== child) container.insertBefore(child, container.children[index] ?? null);
  });
  if (focused && !container.contains(document.activeElement)) fallbackFocus.focus();
}

export function terms(pairs, className = "") {
  const shown = pairs.filter(([, value]) => value);
  return element("dl", { className }, ...shown.flatMap(([name, value]) => [element("dt", {}, name), element("dd", {}, value)]));
}

// A field's name is the guest's text, so it must not pass for one of the gateway's own.
export const factsOf = (record) => record.facts.map((fact) => [fact.field ? `Field “${fact.name}”` : fact.name, fact.value]);

export function riskOf({ risk }) {
  const names = ["consequence", "recoverability", "exposure", "uncertainty"];
  return terms(names.map((name) => [sentence(name), words(risk[name])]), "risk");
}

export function image(path, alt) {
  const shown = element("img", { alt });
  shown.addEventListener("load", () => URL.revokeObjectURL(shown.src));
  picture(path).then(
    (blob) => (shown.src = URL.createObjectURL(blob)),
    () => shown.replaceWith("This picture is no longer kept."),
  );
  return shown;
}

export function pictureButton(path, title, alt) {
  const enlarge = () => showDialog(title, element("figure", {}, image(path, alt)));
  return element("figure", {}, element("button", { className: "plain", ariaLabel: "Enlarge the picture", onclick: enlarge }, image(path, alt)));
}

export function showDialog(title, ...content) {
  setText(byId("detail-title"), title);
  byId("detail-body").replaceChildren(...content.filter(Boolean));
  byId("detail").showModal();
}
