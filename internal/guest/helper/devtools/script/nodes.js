// The files here are joined into one function, which runs in the helper's own script world.
// This one walks the tree as it is drawn, and knows what kind of control an element is.

// A form's fields shadow its properties, so an input named "action" could stand in for the real one.
function get(node, name) {
  const isForm = node instanceof HTMLFormElement;
  const value = isForm ? Reflect.get(HTMLFormElement.prototype, name, node) : node[name];
  return typeof value === "function" ? value.bind(node) : value;
}

const attribute = (element, name) => get(element, "getAttribute")(name) ?? "";
const matches = (element, selector) => get(element, "matches")(selector);
const boxOf = (element) => get(element, "getBoundingClientRect")();
const rootOf = (node) => get(node, "getRootNode")();
const tagOf = (element) => get(element, "localName");
const shows = (element) => get(element, "checkVisibility")({visibilityProperty: true}) || getComputedStyle(element).display === "contents";

function parentOf(node) {
  const parent = get(node, "assignedSlot") ?? get(node, "parentNode");
  return parent instanceof ShadowRoot ? parent.host : parent instanceof Element ? parent : null;
}

// lineage is an element and its ancestors, nearest first.
function lineage(element) {
  const elements = [];
  for (; element; element = parentOf(element)) elements.push(element);
  return elements;
}

function childrenOf(element) {
  const slotted = element instanceof HTMLSlotElement ? element.assignedNodes() : [];
  return slotted.length ? slotted : get(get(element, "shadowRoot") ?? element, "childNodes");
}

// within lists the showing descendants that match, among the first few thousand.
function within(element, selector, limit) {
  const found = [];
  let budget = 3000;
  const visit = (parent) => {
    for (const child of childrenOf(parent)) {
      if (found.length >= limit || budget-- <= 0) return;
      if (child instanceof Element && shows(child)) {
        if (matches(child, selector)) found.push(child);
        visit(child);
      }
    }
  };
  visit(element);
  return found;
}

// The roles are those of docs/guest-protocol.md.
const ariaRoles = new Map(Object.entries({
  button: "push button", link: "link", checkbox: "check box", radio: "radio button", switch: "toggle button",
  menuitem: "menu item", menuitemcheckbox: "check menu item", menuitemradio: "radio menu item", tab: "page tab",
  option: "list item", treeitem: "tree item", slider: "slider", spinbutton: "spin button", combobox: "combo box", scrollbar: "scroll bar",
}));
const inputRoles = new Map(Object.entries({
  button: "push button", submit: "push button", reset: "push button", image: "push button", file: "push button", color: "push button",
  checkbox: "check box", radio: "radio button", range: "slider", number: "spin button", password: "password text",
}));
const buttons = "button, input:is([type=button], [type=submit], [type=image], [type=reset]), [role=button]";
const fields = "input:not([type=hidden], [type=button], [type=submit], [type=image], [type=reset], [type=file]), textarea, select, [contenteditable]:read-write";
const dialogs = "dialog[open], [role=dialog], [role=alertdialog]";

const ariaRole = (element) => attribute(element, "role").trim().toLowerCase().split(/\s+/)[0];
const isLink = (element) => matches(element, ":any-link");
const isField = (element) => matches(element, fields);
const isEditable = (element) => matches(element, ":read-write");
const isMultiLine = (element) => isEditable(element) && tagOf(element) !== "input" && attribute(element, "aria-multiline") !== "false";
const isSearch = (element) => matches(element, "search, input[type=search], [role=search], [role=searchbox]");
const submits = (element) => matches(element, "button, input") && ["submit", "image"].includes(element.type) && !!element.form;
const isMasked = (element) => matches(element, "input, textarea") &&
  (element.type === "password" || getComputedStyle(element).webkitTextSecurity !== "none");
const takesSecret = (element) => isMasked(element) ||
  /\b(cc-number|cc-csc|one-time-code|current-password)\b/i.test(attribute(element, "autocomplete"));

// controlRole is empty for an element that takes no clicks by its kind. What an input is counts for more than what it claims.
function controlRole(element) {
  const tag = tagOf(element);
  const pressed = attribute(element, "aria-pressed") !== "";
  if (tag === "input") return inputRoles.get(element.type) ?? "entry";
  if (tag === "textarea" || isEditable(element) && !(parentOf(element) && isEditable(parentOf(element)))) return "entry";
  if (tag === "select") return element.multiple || element.size > 1 ? "list box" : "combo box";
  if (submits(element)) return "push button";
  const claimed = ariaRoles.get(ariaRole(element));
  if (claimed) return claimed === "push button" && pressed ? "toggle button" : claimed;
  if (isLink(element)) return "link";
  if (tag === "button" || tag === "summary") return pressed || tag === "summary" ? "toggle button" : "push button";
  if (tag === "option") return "list item";
  if (ariaRole(element) === "gridcell" && get(element, "hasAttribute")("tabindex")) return "table cell";
  return tag === "video" || tag === "audio" ? tag : "";
}

const containerRoles = [
  [dialogs, "dialog"], ["search, [role=search]", "search"], ["form, [role=form]", "form"], ["li, [role=listitem]", "list item"],
  ["td, th, [role=cell], [role=gridcell]", "table cell"], ["tr, [role=row]", "table row"], ["table, [role=table], [role=grid]", "table"],
  ["ul, ol, [role=list]", "list"], ["[role=listbox]", "list box"], ["[role=menu]", "menu"], ["[role=menubar]", "menu bar"],
  ["[role=toolbar]", "tool bar"], ["fieldset, [role=group]", "panel"],
];
const containerRole = (element) => containerRoles.find(([selector]) => matches(element, selector))?.[1] ?? "";

// As in the helper's reading of the tree: a taller element listens on behalf of all that it holds.
const tallestButton = 120, handlerLevels = 4, largestIcon = 64;

// controlOf climbs from text or an image to what takes its clicks, if anything does.
function controlOf(leaf, listening = []) {
  const elements = lineage(leaf);
  if (isEditable(leaf)) return elements.find((element) => controlRole(element) === "entry" || isField(element)) ?? leaf;
  let handler = null;
  for (const [level, element] of elements.entries()) {
    const role = controlRole(element);
    if (handler && ["list item", "table cell", "tree item"].includes(role)) return handler;
    if (role) return element;
    if (tagOf(element) === "label" && element.control) return element.control;
    const small = boxOf(element).height <= tallestButton || !get(element, "childNodes").length;
    if (!handler && level <= handlerLevels && small && listening.includes(element) && !matches(element, "html, body, canvas")) handler = element;
  }
  return handler;
}

// isInvisible reports whether nothing is drawn for an element.
function isInvisible(element) {
  let opacity = 1;
  for (const holder of lineage(element)) {
    const style = getComputedStyle(holder);
    opacity *= style.opacity * (/opacity\(([\d.]+)\)/.exec(style.filter)?.[1] ?? 1);
  }
  if (opacity < 0.1) return true;
  const style = getComputedStyle(element);
  const clear = (color) => /^rgba\(.*, 0(\.0\d*)?\)$/.test(color);
  const bare = clear(style.backgroundColor) && style.backgroundImage === "none" && style.borderWidth === "0px";
  const empty = !get(element, "childElementCount") && !get(element, "shadowRoot") && (clear(style.color) || !get(element, "textContent").trim());
  return bare && empty && !matches(element, "html, body, img, svg, svg *, canvas, video, iframe, object, input, textarea, select, area") &&
    ["::before", "::after"].every((part) => getComputedStyle(element, part).content === "none");
}
