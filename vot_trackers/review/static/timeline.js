// The timeline: where something moves, and each target's span, prompts and doubtful stretches.

import { $, clamp, dragging, fitted, ink, lazily, surface } from "./dom.js";
import { go } from "./film.js";
import { choose, model, on, selection } from "./model.js";

const GUTTER = 110; // screen pixels for the names
const MARGIN = 22; // at the right, where a scroll bar may be
const LANE = 18;
const SNAP = 5; // A press this near a prompt goes to its frame.
const FEWEST = 20; // frames that the timeline can be zoomed to

let zoomed = null; // the first frame shown and the number of frames, if not all

const whole = () => [model.source.first, model.source.last + 1 - model.source.first];
const shown = () => zoomed ?? whole();
const length = () => $("ruler").clientWidth - GUTTER - MARGIN;
const across = (frame) => GUTTER + ((frame - shown()[0]) / shown()[1]) * length();
const frameAt = (x) => shown()[0] + ((x - GUTTER) / length()) * shown()[1];

function showFrames(first, count) {
  const [start, total] = whole();
  zoomed = count < total ? [clamp(first, start, start + total - count), count] : null;
  redraw();
}

function clip(context, width, height) {
  context.save();
  context.beginPath();
  context.rect(GUTTER - 6, 0, width - GUTTER, height);
  context.clip();
}

function drawRuler() {
  const { context, width, height } = surface($("ruler"));
  const { activity, scanned } = model.state;
  const [first, count] = shown();
  context.fillStyle = ink("quiet");
  context.fillText("Frame", 12, 10);
  context.fillText(scanned < 1 ? `Movement ${Math.floor(100 * scanned)}%` : "Movement", 12, 33);
  clip(context, width, height);
  const least = Math.max((70 * count) / length(), 1);
  const step = [1, 2, 5, 10].map((factor) => factor * 10 ** Math.floor(Math.log10(least))).find((size) => size >= least);
  for (let frame = Math.ceil(first / step) * step; frame < first + count; frame += step) {
    context.fillRect(across(frame + 0.5), 4, 1, 12);
    if (across(frame + 0.5) < width - 45) context.fillText(frame, across(frame + 0.5) + 5, 10);
  }
  context.fillStyle = ink("panel");
  context.fillRect(GUTTER, 20, length(), height - 23);
  const most = Math.max(0.3, ...activity.map(([, bar]) => bar));
  context.beginPath();
  activity.forEach(([frame, bar], index) => {
    const next = activity[index + 1]?.[0] ?? (scanned < 1 ? frame : model.source.last) + 1;
    context.rect(across(frame), height - 3, across(next) - across(frame), (-bar / most) * (height - 23));
  });
  context.fillStyle = "#6f7f9f";
  context.fill();
  context.restore();
}

function drawLane(context, target, top) {
  const ground = ink(target === selection() ? "raised" : "deep");
  const bars = (stretches, colour, inset) => {
    context.fillStyle = colour;
    for (const [first, last] of stretches) {
      context.fillRect(across(first), top + inset, Math.max(across(last + 1) - across(first), 2), LANE - 2 * inset);
    }
  };
  bars(target.found, `${target.colour}b0`, 5);
  bars(target.pending, `${ground}b0`, 5);
  bars(target.doubtful, ink("doubt"), 4);
  bars(target.occluded, ground, 6);
  bars(target.lost, ground, 3);
  bars(target.lost, ink("doubt"), 8);
  Object.assign(context, { fillStyle: ink("text"), strokeStyle: ink("deep"), lineWidth: 1 });
  for (const [frame, boxed] of target.prompts) {
    const [x, y] = [across(frame + 0.5), top + LANE / 2];
    context.beginPath();
    if (boxed) for (const [dx, dy] of [[0, -6], [6, 0], [0, 6], [-6, 0], [0, -6]]) context.lineTo(x + dx, y + dy);
    else context.rect(x - 1.5, y - 6, 3, 12);
    context.fill();
    context.stroke();
  }
}

function drawLanes() {
  const { targets } = model.state;
  $("lanes").style.height = `${Math.max(targets.length, 2) * LANE}px`;
  const { context, width, height } = surface($("lanes"));
  context.fillStyle = ink("quiet");
  if (!targets.length) context.fillText("Each target gets a row here.", GUTTER, LANE);
  targets.forEach((target, index) => {
    context.fillStyle = ink("raised");
    if (target === selection()) context.fillRect(0, index * LANE, width, LANE);
    context.fillStyle = target.colour;
    context.fillText(fitted(context, String(target.name), GUTTER - 22), 12, (index + 0.5) * LANE + 1);
  });
  clip(context, width, height);
  targets.forEach((target, index) => drawLane(context, target, index * LANE));
  context.restore();
}

function movePlayhead() {
  const x = across(model.wanted + 0.5);
  $("playhead").hidden = x < GUTTER;
  $("playhead").style.translate = `${x}px`;
}

const redraw = lazily(() => {
  if (!model.source || model.source.choosing) return;
  drawRuler();
  drawLanes();
  movePlayhead();
});

function scrub(event) {
  const target = event.target === $("lanes") && model.state.targets[Math.floor(event.offsetY / LANE)];
  if (target) choose(target.name);
  if (event.offsetX < GUTTER - SNAP - 1) return;
  const distance = ([frame]) => Math.abs(across(frame + 0.5) - event.offsetX);
  const [near] = (target?.prompts ?? []).filter((prompt) => distance(prompt) <= SNAP).sort((a, b) => distance(a) - distance(b));
  dragging(event, (moved) => go(moved === event && near ? near[0] : Math.floor(frameAt(moved.offsetX))));
}

function turnWheel(event) {
  if (event.target === $("lanes") && !event.ctrlKey) return; // It scrolls the rows.
  event.preventDefault();
  const [first, count] = shown();
  const held = frameAt(event.offsetX);
  const wanted = Math.max(count * Math.exp(clamp(event.deltaY * (event.deltaMode ? 30 : 1), -200, 200) / 400), FEWEST);
  showFrames(held - ((held - first) * wanted) / count + (event.deltaX * count) / length(), wanted);
}

for (const canvas of [$("ruler"), $("lanes")]) {
  canvas.addEventListener("pointerdown", (event) => model.frame && event.button === 0 && scrub(event));
  canvas.addEventListener("wheel", (event) => model.frame && turnWheel(event), { passive: false });
}

on("state selection", redraw);
on("selection", () => {
  const [index, scroller] = [model.state.targets.indexOf(selection()), $("scroller")];
  drawLanes();
  if (index >= 0) scroller.scrollTop = clamp(scroller.scrollTop, (index + 1) * LANE - scroller.clientHeight, index * LANE);
});
on("wanted", () => {
  const [first, count] = shown();
  if (model.wanted < first - 1 || model.wanted > first + count) showFrames(model.wanted - count / 4, count);
  movePlayhead();
});
new ResizeObserver(redraw).observe($("timeline"));
