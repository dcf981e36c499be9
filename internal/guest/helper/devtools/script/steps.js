// The steps that read.go takes.

const nearPixels = 4, besideGap = 160;

// pick returns the innermost element of a scope at a point, or the one that has the focus.
function pick(scope, point) {
  let found = null;
  for (let root = scope || document; root;) {
    const inner = point ? root.elementFromPoint(point.X, point.Y) : root.activeElement;
    if (!inner || inner === found || rootOf(inner) !== root) break;
    found = inner;
    root = get(inner, "shadowRoot");
  }
  return found;
}

// covered returns the control that lies beneath an element, and is no part of it.
function covered(element, point) {
  const related = (other) => lineage(other).includes(element) || lineage(element).includes(other);
  const beneath = rootOf(element).elementsFromPoint(point.X, point.Y).find((other) => !related(other));
  const control = beneath && controlOf(beneath);
  return control && !related(control) ? control : null;
}

function linksNear(leaf, control, {point, pixel}) {
  const links = new Set(), reach = nearPixels * pixel;
  for (const [across, down] of [[-1, -1], [0, -1], [1, -1], [-1, 0], [1, 0], [-1, 1], [0, 1], [1, 1]]) {
    const beside = {X: point.X + across * reach, Y: point.Y + down * reach};
    const link = lineage(pick(rootOf(leaf), beside) ?? pick(null, beside)).find(isLink);
    if (link && !lineage(control).includes(link)) links.add(link);
  }
  return [...links].map((link) => describeControl(link, true, false));
}

const holds = ([left, top, right, bottom], {X, Y}) => X >= left && X <= right && Y >= top && Y <= bottom;

function describePoint(leaf, question, listening) {
  const {point} = question;
  const control = controlOf(leaf, listening), element = control ?? leaf;
  const scripted = !!control && !controlRole(control);
  const target = control ? describeControl(control, !isEditable(control), scripted) : describePlain(leaf, point);
  const [left, top, right, bottom] = target.box;
  // A label, or a link's style, can take clicks outside the control's own box.
  if (!holds(target.box, point)) target.box = outline(leaf, "").box;
  if (!holds(target.box, point)) target.box = null;

  const beneath = covered(element, point), rivals = [];
  if (beneath) target.states.push("covers");
  // A check box or file input that is drawn by its label is no trick.
  if (question.unseen || isInvisible(element) && !matches(element, "input:not([type=submit], [type=image], [type=button]), select")) {
    target.states.push("invisible");
    if (beneath) rivals.push(describeControl(beneath, true, false));
    const backdrop = (right - left) * (bottom - top) > innerWidth * innerHeight / 2;
    if (scripted && !target.name && backdrop) {
      target.states = [...target.states.filter((state) => state !== "scripted"), "inert"];
    } else if (beneath && control && !target.name && !target.url) {
      target.unresolved = "something invisible and nameless covers the control there";
    }
  }
  return {target, rivals, near: linksNear(leaf, element, question), hovered: matches(leaf, ":hover"), plain: !control};
}

// buttonsBeside returns the buttons that follow a field on its line.
function buttonsBeside(field) {
  const box = boxOf(field);
  for (const holder of lineage(field).slice(1, handlerLevels + 1)) {
    const found = within(holder, buttons, 64).filter((button) => {
      const other = boxOf(button);
      return other.top < box.bottom && other.bottom > box.top && other.right > box.right && other.left - box.right <= besideGap;
    });
    if (found.length) return found;
  }
  return [];
}

// pressedBy returns what a key would or might press.
function pressedBy(focus, {key, modifiers}) {
  if (/^alt(\+shift)?$/.test(modifiers) && key.length === 1) {
    return [...document.querySelectorAll("[accesskey]")].filter((element) => attribute(element, "accesskey").toLowerCase() === key.toLowerCase());
  }
  const enter = key === "Return", role = controlRole(focus), typed = isEditable(focus);
  if (matches(focus, "html, body") || !enter && (key !== " " || typed || role === "link")) return [];
  if (!typed && !role) return boxOf(focus).height <= tallestButton && textOf(focus) ? [focus] : [];
  if (!typed && !(enter && isField(focus))) return [focus];
  if (isMultiLine(focus) && /^(shift)?$/.test(modifiers)) {
    // Return starts a new line, except in a chat box.
    return !modifiers && boxOf(focus).height <= tallestButton ? buttonsBeside(focus) : [];
  }
  const form = focus.form ?? lineage(focus).find((holder) => holder instanceof HTMLFormElement);
  const submitter = form && [...rootOf(form).querySelectorAll("button, input")].find((button) => button.form === form && submits(button));
  let pressed = submitter ? [submitter] : typed ? buttonsBeside(focus) : [];
  // A search field says more than a magnifying glass with no name does.
  if (isSearch(focus)) pressed = pressed.filter(nameOf);
  return typed ? pressed : [focus, ...pressed];
}

function describeFocus(focus, question) {
  const editable = isEditable(focus), presses = question.presses && (question.key === "Return" || !editable);
  const plain = !editable && !controlRole(focus) && (matches(focus, "html, body") || boxOf(focus).height > tallestButton);
  const target = plain ? outline(focus, matches(focus, "html, body") ? "document web" : "section") : describeControl(focus, presses, false);
  if (plain) addDialog(focus, target, presses);
  const activates = pressedBy(focus, question).slice(0, maxButtons + 1).map((element) => describeControl(element, true, false));
  return {target, activates, beforeCaret: editable ? beforeCaret(focus) : ""};
}

function maskedIn(root, found) {
  for (const element of root.querySelectorAll("*")) {
    if (isMasked(element) && element.value.length > 0) found.push(element.ownerDocument.URL.slice(0, longestURL));
    const inner = get(element, "shadowRoot") ?? get(element, "contentDocument");
    if (inner) maskedIn(inner, found);
  }
  return found.slice(0, maxButtons);
}

// eslint-disable-next-line no-unused-vars -- frame.go installs it
const steps = {
  pick,
  view: () => ({
    url: document.URL.slice(0, longestURL), visible: document.visibilityState === "visible", focused: document.hasFocus(),
    width: innerWidth, height: innerHeight, scale: devicePixelRatio,
  }),
  // holder is the outermost element whose click handler could make a button of this one.
  holder: (leaf) => leaf && lineage(leaf).slice(0, handlerLevels + 1)
    .findLast((element) => !matches(element, "html, body") && (boxOf(element).height <= tallestButton || !get(element, "childNodes").length)),
  describe(element, question, ...listening) {
    if (element) {
      const described = question.point ? describePoint(element, question, listening) : describeFocus(element, question);
      if (question.subject) Object.assign(described.target, subjectOf(controlOf(element, listening) ?? element));
      return described;
    }
    const target = outline(document.documentElement, question.point ? "scroll bar" : "document web");
    if (question.point) target.states.push("inert");
    return {target, hovered: true};
  },
  outline: () => ({dialog: [...document.querySelectorAll(dialogs)].some(shows), masked: maskedIn(document, [])}),
};
