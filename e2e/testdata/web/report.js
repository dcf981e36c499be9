// Tells the test where each element with an id is on the screen.
function report() {
  const left = window.mozInnerScreenX ?? screenX + (outerWidth - innerWidth) / 2;
  const top = window.mozInnerScreenY ?? screenY + outerHeight - innerHeight;
  const places = {viewport: {x: left, y: top, width: innerWidth, height: innerHeight}};
  for (const element of document.querySelectorAll("[id]")) {
    const box = element.getBoundingClientRect();
    places[element.id] = {
      x: Math.round(left + box.x), y: Math.round(top + box.y), width: Math.round(box.width), height: Math.round(box.height),
    };
  }
  return fetch("/places" + location.pathname, {method: "POST", body: JSON.stringify(places)});
}

function afterPaint(action) {
  requestAnimationFrame(() => requestAnimationFrame(action));
}

// spin blocks the page, as a heavy script does.
function spin(milliseconds) {
  for (const end = Date.now() + milliseconds; Date.now() < end;);
}

function reportOnceFocused() {
  afterPaint(document.hasFocus() ? () => report().then(window.onreported) : reportOnceFocused);
}

addEventListener("pageshow", reportOnceFocused);
addEventListener("scrollend", () => afterPaint(report));
