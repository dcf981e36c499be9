// Tells the test where each element with an id is on the screen.
function report() {
  // A window's own place is not changed by zoom, and only a test that sets the device's scale knows that.
  const scale = devicePixelRatio, device = window.deviceScale ?? 1;
  const left = window.mozInnerScreenX ?? screenX * device + (outerWidth * device - innerWidth * scale) / 2;
  const top = window.mozInnerScreenY ?? (screenY + outerHeight) * device - innerHeight * scale;
  const place = (box) => ({
    x: Math.round(left + box.x * scale), y: Math.round(top + box.y * scale),
    width: Math.round(box.width * scale), height: Math.round(box.height * scale),
  });
  const places = {viewport: place({x: 0, y: 0, width: innerWidth, height: innerHeight})};
  for (const element of document.querySelectorAll("[id]")) places[element.id] = place(element.getBoundingClientRect());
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

// Chromium drops input until a page's first content is on the screen. Some pages have none.
const shown = new Promise((resolve) => {
  new PerformanceObserver((paints) => {
    if (paints.getEntriesByName("first-contentful-paint").length) resolve();
  }).observe({type: "paint", buffered: true});
  setTimeout(resolve, 600);
});

addEventListener("pageshow", () => shown.then(reportOnceFocused));
addEventListener("scrollend", () => afterPaint(report));
