// The mouse on the frame: adding, moving and resizing boxes, zooming, and reading values.

import { enqueue } from "./actions.js";
import { $, clamp, dragging } from "./dom.js";
import { pause } from "./film.js";
import { boxOf, choose, edit, model, on, selection } from "./model.js";
import { valueAt } from "./picture.js";
import { pan, setDraft, stage, toFrame, toScreen, visible, zoom } from "./stage.js";

const REACH = 7; // screen pixels from an edge within which it can be taken hold of
const SLIP = 4; // A press that moves less than this is a click.
let pointer = null;

const inFrame = ({ x, y }) => x >= 0 && y >= 0 && x < model.source.width && y < model.source.height;
const keptIn = ({ x, y }) => ({ x: clamp(x, 0, model.source.width), y: clamp(y, 0, model.source.height) });

function between(a, b) {
  return { x: Math.min(a.x, b.x), y: Math.min(a.y, b.y), w: Math.max(Math.abs(a.x - b.x), 1), h: Math.max(Math.abs(a.y - b.y), 1) };
}

/** The target under the pointer, and which of its edges, as points of the compass. Of nested boxes, the smallest. */
function grip({ offsetX, offsetY, shiftKey, ctrlKey, metaKey }) {
  if (shiftKey || ctrlKey || metaKey) return null;
  const hits = [];
  for (const target of visible()) {
    const { x, y, w, h } = toScreen(boxOf(target));
    const selected = target === selection();
    const reach = selected ? REACH : 2;
    if (offsetX < x - reach || offsetX > x + w + reach || offsetY < y - reach || offsetY > y + h + reach) continue;
    const side = (at, from, length, names) => {
      const inner = Math.min(REACH, length / 5);
      return at < from + inner ? names[0] : at > from + length - inner ? names[1] : "";
    };
    const edges = selected ? side(offsetY, y, h, "ns") + side(offsetX, x, w, "we") : "";
    hits.push({ target, edges, rank: edges ? 0 : w * h });
  }
  return hits.sort((a, b) => a.rank - b.rank)[0] ?? null;
}

function reshaped(box, edges, dx, dy) {
  if (!edges) {
    const middle = keptIn({ x: box.x + box.w / 2 + dx, y: box.y + box.h / 2 + dy });
    return { x: middle.x - box.w / 2, y: middle.y - box.h / 2, w: box.w, h: box.h };
  }
  const moved = (edge, at, by, limit) => (edges.includes(edge) ? clamp(at + by, 0, limit) : at);
  const { width, height } = model.source;
  const corner = { x: moved("w", box.x, dx, width), y: moved("n", box.y, dy, height) };
  return between(corner, { x: moved("e", box.x + box.w, dx, width), y: moved("s", box.y + box.h, dy, height) });
}

function press(event) {
  const { offsetX, offsetY, shiftKey, ctrlKey, metaKey } = event;
  const under = () => grip({ offsetX, offsetY, shiftKey, ctrlKey, metaKey });
  const held = under();
  const target = held?.target ?? (shiftKey ? selection() : undefined);
  const [from, original, { number }] = [toFrame(event), boxOf(target), model.frame];
  let box = null;
  if (held) choose(target.name);

  function move(moved) {
    if (!box && Math.hypot(moved.clientX - event.clientX, moved.clientY - event.clientY) < SLIP) return;
    const to = toFrame(moved);
    box = held ? reshaped(original, held.edges, to.x - from.x, to.y - from.y) : between(keptIn(from), keptIn(to));
    setDraft(box, target);
  }

  async function release(meant) {
    const at = box ? [box.x, box.y, box.w, box.h] : [from.x, from.y];
    if (meant && (box || (!held && inFrame(from)))) {
      // The second of a double click finds the box that the first has made, and adds no other.
      await enqueue(() => (box || !under()) && edit(target ? "place" : "add", { at, frame: number, target: target?.name }));
    } else if (!held) choose(null);
    setDraft(null);
  }

  dragging(event, move, release);
}

function showValue() {
  const place = pointer && model.frame && toFrame(pointer);
  const [x, y] = place && inFrame(place) ? [Math.floor(place.x), Math.floor(place.y)] : [];
  $("readout").textContent = x === undefined ? "" : `x ${x}  y ${y}    ${valueAt(x, y)}`;
}

stage.addEventListener("pointerdown", (event) => {
  if (!model.frame) return;
  if (event.button === 0) {
    pause();
    press(event);
    return;
  }
  event.preventDefault();
  let last = event;
  dragging(event, (moved) => {
    pan(moved.clientX - last.clientX, moved.clientY - last.clientY);
    last = moved;
  });
});

stage.addEventListener("pointermove", (event) => {
  pointer = { offsetX: event.offsetX, offsetY: event.offsetY };
  showValue();
  if (event.buttons || !model.frame) return;
  const held = grip(event);
  stage.style.cursor = held ? (held.edges ? `${held.edges}-resize` : "move") : "";
});

stage.addEventListener("wheel", (event) => {
  event.preventDefault();
  if (model.frame) zoom(Math.exp(-clamp(event.deltaY * (event.deltaMode ? 30 : 1), -200, 200) / 450), event);
}, { passive: false });

stage.addEventListener("pointerleave", () => ((pointer = null), showValue()));
stage.addEventListener("contextmenu", (event) => event.preventDefault());
on("frame", showValue);
