// Small helpers for elements and canvases. Text only ever enters the page as text.

export const $ = (id) => document.getElementById(id);
export const clamp = (value, low, high) => Math.min(Math.max(value, low), high);

const inks = {};
/** A colour of the style sheet, for a canvas. */
export const ink = (name) => (inks[name] ??= getComputedStyle(document.documentElement).getPropertyValue(`--${name}`));

export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

/** A cleared context that draws in CSS pixels, sharply on any screen. */
export function surface(canvas) {
  const { clientWidth: width, clientHeight: height } = canvas;
  const [across, down] = [Math.round(width * devicePixelRatio), Math.round(height * devicePixelRatio)];
  if (canvas.width !== across || canvas.height !== down) [canvas.width, canvas.height] = [across, down];
  const context = canvas.getContext("2d");
  context.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
  context.clearRect(0, 0, width, height);
  context.font = "12px system-ui, sans-serif";
  context.textBaseline = "middle";
  return { context, width, height };
}

/** The text, cut to fit a width. */
export function fitted(context, text, width) {
  const letters = [...text].slice(0, 80);
  if (context.measureText(text).width <= width) return text;
  while (letters.length && context.measureText(`${letters.join("")}…`).width > width) letters.pop();
  return `${letters.join("")}…`;
}

/** A function that runs `draw` once before the next paint, however often it is called. */
export function lazily(draw) {
  let asked = false;
  return () => {
    if (asked) return;
    asked = true;
    requestAnimationFrame(() => {
      asked = false;
      draw();
    });
  };
}

/** Call `move` with the event that pressed a button and with each move, then `end` when it is released. */
export function dragging(event, move, end = () => {}) {
  const { target } = event;
  const released = new AbortController();
  const options = { signal: released.signal };
  target.setPointerCapture(event.pointerId);
  target.addEventListener("pointermove", move, options);
  for (const type of ["pointerup", "pointercancel"]) {
    target.addEventListener(type, () => (released.abort(), end(type === "pointerup")), options);
  }
  move(event);
}
