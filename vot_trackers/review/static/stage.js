// Drawing the frame and its boxes, at any zoom.

import { $, clamp, fitted, ink, lazily, surface } from "./dom.js";
import { boxOf, model, on, selection } from "./model.js";
import { picture } from "./picture.js";

const MOST_ZOOM = 48; // screen pixels for each of the frame's
const BLOCKY_FROM = 12;
const TRAIL = 60; // frames of the selected target's path, each way
const DASHES = { doubtful: [7, 4], occluded: [2, 4], pending: [2, 4], lost: [2, 6] };
const WORDS = { doubtful: "doubtful", occluded: "hidden", pending: "tracking…", lost: "lost" };

export const stage = $("stage");
const view = { zoom: 1, x: 0.5, y: 0.5 }; // times the fitting size, and the shares of the frame that lie in the middle
let draft = null; // the box that is being dragged, and its target if it has one

function layout() {
  const { width, height, aspect } = model.source;
  const fit = Math.min(stage.clientWidth / (width * aspect), stage.clientHeight / height);
  const [across, down] = [fit * view.zoom * aspect, fit * view.zoom];
  const [left, top] = [stage.clientWidth / 2 - view.x * width * across, stage.clientHeight / 2 - view.y * height * down];
  return { fit, across, down, left, top };
}

export function toFrame({ offsetX, offsetY }) {
  const { across, down, left, top } = layout();
  return { x: (offsetX - left) / across, y: (offsetY - top) / down };
}

export function toScreen({ x, y, w, h }) {
  const { across, down, left, top } = layout();
  return { x: left + x * across, y: top + y * down, w: w * across, h: h * down };
}

/** Move the picture by some screen pixels, but no further than its edge. */
export function pan(dx, dy) {
  const { w, h } = toScreen({ x: 0, y: 0, w: model.source.width, h: model.source.height });
  const [spareX, spareY] = [Math.min(stage.clientWidth / w / 2, 0.5), Math.min(stage.clientHeight / h / 2, 0.5)];
  view.x = clamp(view.x - dx / w, spareX, 1 - spareX);
  view.y = clamp(view.y - dy / h, spareY, 1 - spareY);
  redraw();
}

/** Zoom about the pointer or, without one, towards the selected box. */
export function zoom(factor, pointer) {
  const held = pointer && toFrame(pointer);
  view.zoom = clamp(view.zoom * factor, 1, Math.max(MOST_ZOOM / layout().fit, 1));
  const box = boxOf(selection());
  if (held) pan(pointer.offsetX - toScreen(held).x, pointer.offsetY - toScreen(held).y);
  else if (box) centre(box);
  else pan(0, 0);
}

function centre(box) {
  const { x, y, w, h } = toScreen(box);
  pan(stage.clientWidth / 2 - x - w / 2, stage.clientHeight / 2 - y - h / 2);
}

/** Bring the selected box into view. */
export function reveal() {
  const box = boxOf(selection());
  if (!box) return;
  const { x, y, w, h } = toScreen(box);
  if (x < 0 || y < 0 || x + w > stage.clientWidth || y + h > stage.clientHeight) centre(box);
}

export function setDraft(box, target) {
  draft = box && { box, target };
  redraw();
}

/** The targets that show on this frame, the selected one last. A lost target shows only while it is selected. */
export function visible() {
  const others = model.state.targets.filter((target) => target !== selection() && boxOf(target) && boxOf(target).mark !== "lost");
  return boxOf(selection()) ? [...others, selection()] : others;
}

function drawBox(context, box, { colour, label, selected }) {
  const { x, y, w, h } = toScreen(box);
  const line = box.mark === "doubtful" ? ink("doubt") : colour;
  context.setLineDash(DASHES[box.mark] ?? []);
  for (const [style, extra] of [["#0009", 2], [line, 0]]) {
    Object.assign(context, { strokeStyle: style, lineWidth: (selected ? 2 : 1.5) + extra });
    context.strokeRect(x, y, w, h);
  }
  context.setLineDash([]);
  if (selected) {
    for (const [cornerX, cornerY] of [[x - 6, y - 6], [x + w, y - 6], [x - 6, y + h], [x + w, y + h]]) {
      context.fillStyle = "#fff";
      context.fillRect(cornerX, cornerY, 6, 6);
    }
  }
  if (!label) return;
  const text = fitted(context, label, selected ? 260 : 120);
  const [width, lift] = [context.measureText(text).width + 10, selected ? 26 : 20];
  const [left, top] = [x + w > 0 && x < stage.clientWidth ? clamp(x - 1, 0, stage.clientWidth - width) : x, y < lift ? y + h + lift - 17 : y - lift];
  context.fillStyle = colour;
  context.beginPath();
  context.roundRect(left, top, width, 17, 4);
  context.fill();
  context.fillStyle = "#0d0f13";
  context.fillText(text, left + 5, top + 9);
}

function drawTrail(context, target) {
  context.beginPath();
  let joined = false;
  for (let number = model.frame.number - TRAIL; number <= model.frame.number + TRAIL; number++) {
    const box = target.boxes.get(number);
    const seen = box && box.mark !== "lost" && toScreen(box);
    if (seen) context[joined ? "lineTo" : "moveTo"](seen.x + seen.w / 2, seen.y + seen.h / 2);
    joined = Boolean(seen);
  }
  Object.assign(context, { strokeStyle: `${target.colour}99`, lineWidth: 1.5, lineJoin: "round" });
  context.stroke();
}

const redraw = lazily(() => {
  if (!model.frame) return;
  const { context } = surface(stage);
  const { across, down, left, top } = layout();
  context.imageSmoothingEnabled = down < BLOCKY_FROM;
  context.drawImage(picture, left, top, picture.width * across, picture.height * down);
  if (selection()) drawTrail(context, selection());
  for (const target of visible()) {
    const selected = target === selection();
    const box = draft?.target?.name === target.name ? draft.box : boxOf(target);
    const name = `${box.mark === "prompted" ? "◆ " : ""}${target.name}`;
    const label = selected ? [name, target.class, WORDS[box.mark]].filter(Boolean).join(" · ") : name;
    drawBox(context, box, { colour: target.colour, label, selected });
  }
  if (draft && !boxOf(draft.target)) drawBox(context, draft.box, { colour: draft.target?.colour ?? "#fff" });
  $("zoom-level").textContent = `${Math.round(100 * down)}%`;
  stage.dataset.frame = model.frame.number;
});

on("picture state selection", redraw);
new ResizeObserver(() => model.frame && pan(0, 0)).observe(stage);
