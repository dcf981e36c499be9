// Elements as the targets of action/target.go.

const maxFields = 48, maxButtons = 24, maxWithin = 12, longestURL = 8192;

// Numbers tell elements apart, and the prefix documents.
const numbers = new WeakMap(), prefix = `dom:${crypto.getRandomValues(new Uint32Array(1))[0]}:`;
let lastNumber = 0;

function outline(element, role) {
  if (!numbers.has(element)) numbers.set(element, ++lastNumber);
  const {left, top, right, bottom} = boxOf(element);
  const containers = lineage(element).slice(1).map((holder) => ({holder, role: containerRole(holder)})).filter(({role}) => role);
  return {
    id: prefix + numbers.get(element), role, name: "", states: ["in_page"], box: [left, top, right, bottom],
    within: containers.slice(0, maxWithin).map(({holder, role}) => ({role, name: /row|cell|item/.test(role) ? "" : givenName(holder)})),
  };
}

function addressOf(text) {
  return (URL.canParse(text, document.baseURI) ? new URL(text, document.baseURI).href : text).slice(0, longestURL);
}

function formOf(element, presses) {
  const form = matches(element, "button, input, select, textarea") && element.form || lineage(element).find((holder) => containerRole(holder) === "form");
  if (!form) return undefined;
  const described = {name: givenName(form)};
  if (!presses) return described;
  const own = form instanceof HTMLFormElement ? [...get(form, "elements")].filter((field) => isField(field) && shows(field)) : [];
  described.fields = [...new Set([...own, ...within(form, fields, maxFields)])].slice(0, maxFields).map(fieldOf);
  if (form instanceof HTMLFormElement && (submits(element) || tagOf(element) === "input" && isEditable(element))) {
    const overrides = (name) => submits(element) && element.hasAttribute(name);
    described.method = (overrides("formmethod") ? element.formMethod : get(form, "method")).toUpperCase();
    if (described.method !== "DIALOG") described.action = addressOf(overrides("formaction") ? element.formAction : get(form, "action"));
  }
  return described;
}

function addDialog(element, target, presses) {
  const dialog = lineage(element).find((holder) => matches(holder, dialogs));
  if (!dialog) return;
  target.states.push("in_dialog");
  if (!presses) return;
  target.context = textOf(dialog, {limit: longestContext, skip: buttons});
  target.buttons = within(dialog, buttons, maxButtons).map(nameOf).filter(Boolean);
  const filled = target.form ? [] : within(dialog, fields, maxFields).map(fieldOf);
  if (filled.length) target.form = {name: givenName(dialog), fields: filled};
}

// describeControl describes a control, or plain content that has a click handler or the focus.
function describeControl(element, presses, scripted) {
  const editable = isEditable(element);
  const target = outline(element, editable && isSearch(element) ? "search box" : controlRole(element) || (tagOf(element) === "img" ? "image" : "section"));
  const aria = (name) => !["", "false"].includes(attribute(element, name));
  const states = {
    editable, multi_line: isMultiLine(element), secret: editable && takesSecret(element), focused: matches(element, ":focus"),
    default: submits(element) && matches(element, ":default"), submits: submits(element), file_input: matches(element, "input[type=file]"),
    disabled: matches(element, ":disabled") || aria("aria-disabled"), checked: matches(element, ":checked") || aria("aria-checked") || aria("aria-pressed"),
    selected: aria("aria-selected"), opens_menu: aria("aria-haspopup") || target.role === "combo box", scripted,
  };
  target.states.push(...Object.keys(states).filter((state) => states[state]));
  target.name = nameOf(element);
  target.description = referred(element, "aria-describedby") || tidy(attribute(element, "title"));
  if (tagOf(element) === "input") target.input_type = element.type;
  if (isField(element) || editable) {
    target.hints = hintsOf(element);
    target.autocomplete = tidy(attribute(element, "autocomplete"));
  } else if (!states.file_input) {
    const shown = textOf(element);
    [target.name, target.text] = target.name && target.name !== shown ? [target.name, shown] : [shown, ""];
  }
  const link = editable ? null : lineage(element).find(isLink);
  if (link) {
    target.url = addressOf(link.href.baseVal ?? link.href);
    target.download = tidy(attribute(link, "download"));
  }
  if (target.role !== "link" && !states.file_input) target.form = formOf(element, presses && !matches(element, "[type=checkbox], [type=radio]"));
  addDialog(element, target, presses);
  return target;
}

// describePlain keeps the words of what may be a button whose handler is far above it. The rest is inert.
function describePlain(element, point) {
  const tag = tagOf(element), {width, height} = boxOf(element);
  const short = (text) => text !== "" && text.length <= longestCommand;
  const named = (role, name, on = element) => {
    const target = {...outline(on, role), name};
    addDialog(element, target, true);
    return target;
  };
  if (tag === "canvas" || tag === "object") return named("canvas", "");
  const picture = lineage(element).find((holder) => matches(holder, "img, svg, [role=img]"));
  const text = textAt(element, point);
  if (picture && !text) {
    const name = nameOf(picture), box = boxOf(picture);
    const icon = box.width <= largestIcon && box.height <= largestIcon && !matches(picture, "[alt=''], [aria-hidden=true], svg:not([role])");
    if (short(name) || icon) return named("image", name, picture);
  } else if (text) {
    if (short(text) && (tag !== "p" || short(textOf(element)))) return named("static", text);
  } else if (height <= tallestButton && !matches(element, "html, body") && !within(element, `${buttons}, ${fields}, :any-link`, 1).length) {
    const name = nameOf(element);
    if (short(name) || width <= largestIcon && height <= largestIcon && get(element, "tabIndex") >= 0) return named("section", name);
  }
  const target = outline(element, matches(element, "html, body") ? "document web" : "section");
  target.states.push("inert");
  addDialog(element, target, false);
  return target;
}

const rows = "li, tr, [role=listitem], [role=row]", tallestRow = 240, rowLevels = 8;

function rowText(element) {
  const row = lineage(element).slice(1, rowLevels + 1).find((holder) => matches(holder, rows));
  return row && boxOf(row).height <= tallestRow ? textOf(row, {skip: `${buttons}, textarea, :read-write`}) : "";
}

// subjectOf says what a control acts on: its own row, or else the rows that are ticked or selected.
function subjectOf(control) {
  const row = isEditable(control) ? "" : rowText(control);
  if (row && row !== textOf(control)) return {row};
  const ticked = within(document.documentElement, "input[type=checkbox]:checked, [role=checkbox][aria-checked=true]", maxFields).map(rowText);
  const selected = () => within(document.documentElement, `:is(${rows})[aria-selected=true]:not([role=tab])`, maxFields).map((each) => textOf(each, {skip: buttons}));
  return {items: (ticked.some(Boolean) ? ticked : selected()).filter(Boolean)};
}
