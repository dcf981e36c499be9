// What an element says: the name that it gives itself, and the text that it shows.

const longestName = 512, longestValue = 1024, longestContext = 2048, longestCommand = 60;

const tidy = (text, limit = longestName) => text.slice(0, 8 * limit).replace(/\s+/g, " ").trim().slice(0, limit).toWellFormed();

function generated(element, part) {
  const quoted = /^"((?:[^"\\]|\\.)*)"/.exec(getComputedStyle(element, part).content);
  return quoted ? quoted[1] : "";
}

// textOf reads the text in an element, but never a field's. With spoken, labels stand in for what they are on.
function textOf(start, {spoken = false, limit = longestName, skip = "", hidden = false} = {}) {
  let budget = limit;
  const read = (node) => {
    if (budget-- <= 0) return "";
    if (node instanceof Text) return node.data.slice(0, 8 * limit);
    if (!(node instanceof Element) || matches(node, "script, style, desc")) return "";
    if (tagOf(node) === "title") return node instanceof SVGElement ? ` ${node.textContent} ` : "";
    if (node !== start && (!hidden && !shows(node) || isField(node) || skip && matches(node, skip))) return "";
    if (node !== start && spoken && attribute(node, "aria-hidden") === "true") return "";
    const own = spoken && attribute(node, "aria-label") || (matches(node, "img, area, input[type=image]") ? attribute(node, "alt") : "");
    if (own) return ` ${own} `;
    if (tagOf(node) === "input") return matches(node, buttons) ? node.value || {submit: "Submit", reset: "Reset"}[node.type] || "" : "";
    let text = generated(node, "::before");
    for (const child of childrenOf(node)) {
      if (budget <= 0) break;
      text += read(child);
    }
    text += generated(node, "::after");
    if (spoken && !text.trim()) text = ` ${attribute(node, "title")} `;
    return getComputedStyle(node).display === "inline" && tagOf(node) !== "br" ? text : ` ${text} `;
  };
  return tidy(read(start), limit);
}

function referred(element, name) {
  const others = attribute(element, name).split(/\s+/).slice(0, 8).map((id) => id && rootOf(element).getElementById?.(id));
  return tidy(others.filter((other) => other && !isField(other)).map((other) => textOf(other, {spoken: true, hidden: !shows(other)})).join(" "));
}

// givenName is the name that an element has apart from its content.
function givenName(element) {
  const labels = () => [...get(element, "labels") ?? []].slice(0, 4).map((label) => textOf(label, {spoken: true})).join(" ");
  const legend = () => tagOf(element) === "fieldset" && element.querySelector("legend") ? textOf(element.querySelector("legend")) : "";
  return referred(element, "aria-labelledby") || tidy(attribute(element, "aria-label")) || tidy(labels()) || legend();
}

function nameOf(element) {
  if (isField(element) || isEditable(element)) {
    return givenName(element) || tidy(["placeholder", "title", "name"].map((name) => attribute(element, name)).find(Boolean) ?? "");
  }
  return givenName(element) || textOf(element, {spoken: true}) || (matches(element, "input[type=file]") ? "Choose File" : "");
}

const hintsOf = (element) => ["placeholder", "name", "id", "autocomplete"].map((name) => tidy(attribute(element, name))).filter(Boolean);

function fieldOf(element) {
  const field = {name: nameOf(element), role: controlRole(element), hints: hintsOf(element)};
  if (takesSecret(element)) return {...field, secret: isMasked(element) || element.value?.length > 0};
  if (matches(element, "[type=checkbox], [type=radio]")) return {...field, value: element.checked ? "checked" : ""};
  const value = tagOf(element) === "select" ? element.selectedOptions[0]?.label : element.value ?? element.innerText;
  return {...field, value: String(value ?? "").slice(0, longestValue).toWellFormed()};
}

function beforeCaret(element) {
  const longest = 256;
  if (takesSecret(element)) return "";
  if (matches(element, "input, textarea")) return element.value.slice(0, element.selectionStart ?? undefined).slice(-longest).toWellFormed();
  const selection = (rootOf(element).getSelection ? rootOf(element) : document).getSelection();
  if (!selection.rangeCount) return "";
  const caret = selection.getRangeAt(0), range = new Range();
  range.setStart(element, 0);
  range.setEnd(caret.startContainer, caret.startOffset);
  // Editors keep a typed space from collapsing by making it a no-break space.
  return range.toString().slice(-longest).replaceAll("\u00a0", " ").toWellFormed();
}

// textAt returns the run of an element's own text that is drawn at a point.
function textAt(element, {X, Y}) {
  const range = new Range();
  for (const child of [...childrenOf(element)].slice(0, 200)) {
    if (!(child instanceof Text)) continue;
    range.selectNodeContents(child);
    if ([...range.getClientRects()].some((box) => X >= box.left && X <= box.right && Y >= box.top && Y <= box.bottom)) return tidy(child.data);
  }
  return "";
}
