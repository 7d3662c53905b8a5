// Everything that a key or a button does, in one table. The list of keys is made from it.

import { $ } from "./dom.js";
import { go, pause, play, settled, stepped } from "./film.js";
import { complain, dismiss, tell } from "./messages.js";
import { boxOf, choose, edit, model, selection } from "./model.js";
import { visit } from "./panels.js";
import { nextPalette } from "./picture.js";
import { post } from "./server.js";
import { reveal, zoom } from "./stage.js";

const QUIET = 15; // frames without movement that part one movement from the next
const FLICKER = 4; // A movement of no more frames than this is taken for noise, unless there is no other.

let queue = Promise.resolve();
let waiting = 0;

/** Run the task after those before it, and once the wanted frame shows, so that quick keys act on what they meant. */
export function enqueue(task) {
  waiting++;
  queue = queue.then(settled).then(dismiss).then(task).catch(complain).finally(() => waiting--);
  return queue;
}

export const finished = () => queue;
export const isBusy = () => waiting > 0;

const step = (steps) => go(stepped(model.wanted, steps));
const hasBox = () => boxOf(selection());
const hasPrompt = () => selection()?.prompts.some(([frame]) => frame === model.frame.number);

function withBox(action) {
  const { x, y, w, h } = hasBox();
  pause();
  return edit(action, { at: [x, y, w, h] });
}

/** Go to the next of the stops, or the one before. Those on one frame come in the order of their targets. */
async function jump(stops, direction, none) {
  const order = (target) => model.state.targets.indexOf(target);
  const after = (a, b) => direction * (a.frame - b.frame || (a.target && b.target ? order(a.target) - order(b.target) : 0));
  const stop = stops.sort(after).find((stop) => after(stop, { frame: model.wanted, target: selection() }) > 0) ?? stops[0];
  if (!stop) return tell(none);
  if (stop.target) choose(stop.target.name);
  await go(stop.frame);
  reveal();
}

/** The middle of a stretch between two prompts is where they disagree most; at a track's end, it is the start. */
function jumpToDoubt(direction) {
  const stops = model.state.targets.flatMap((target) =>
    target.doubtful.map(([first, last]) => {
      const closed = target.prompts.some(([frame, boxed]) => boxed && frame > last);
      return { target, frame: closed ? stepped((first + last) / 2) : first };
    }),
  );
  return jump(stops, direction, model.state.progress ? "Nothing is doubtful so far." : "Nothing is doubtful.");
}

/** Each spell of movement is shown where most moves, since at its start the object is barely in view. */
function jumpToMovement(direction) {
  const { activity, scanned } = model.state;
  const least = 0.45 * Math.max(0.3, ...activity.map(([, bar]) => bar));
  const spells = [];
  activity.forEach(([frame, bar], index) => {
    if (bar < least) return;
    if (!spells.length || frame - spells.at(-1).end >= QUIET) spells.push({ bar: 0, length: 0 });
    const [spell, end] = [spells.at(-1), activity[index + 1]?.[0] ?? frame + 1];
    Object.assign(spell, { end, length: spell.length + end - frame }, bar > spell.bar && { frame, bar });
  });
  const lasting = spells.filter((spell) => spell.length > FLICKER);
  return jump(lasting.length ? lasting : spells, direction, scanned < 1 ? "No movement has been found so far." : "Nothing seems to move.");
}

function jumpToPrompt(direction) {
  const targets = selection() ? [selection()] : model.state.targets;
  return jump(targets.flatMap((target) => target.prompts.map(([frame]) => ({ target, frame }))), direction, "There are no prompts yet.");
}

function stepTarget(steps) {
  const { targets } = model.state;
  const index = selection() ? targets.indexOf(selection()) + steps : Math.min(steps, 0);
  return visit(targets.at(index % targets.length));
}

async function finish(command, words) {
  pause();
  await post(`commands/${command}`);
  model.closed = true;
  $("farewell").firstChild.textContent = words;
  $("farewell").showModal();
}

const type = (id) => (pause(), $(id).focus(), $(id).select());
const some = () => model.state.targets.length;

// `only` names the one kind of page that has the action. `ready` says whether it can be done now.
export const GROUPS = {
  "Moving about": {
    play: { keys: ["Space"], does: "Play or pause", ready: () => !model.source.choosing || (model.source.live && !some()), run: () => void (model.playing ? pause() : play()) },
    forward: { keys: ["ArrowRight"], does: "Next frame", only: "recording", run: () => step(1) },
    back: { keys: ["ArrowLeft"], does: "Previous frame", only: "recording", run: () => step(-1) },
    leap: { keys: ["Shift+ArrowRight"], does: "Ten frames on", only: "recording", run: () => step(10) },
    leapBack: { keys: ["Shift+ArrowLeft"], does: "Ten frames back", only: "recording", run: () => step(-10) },
    first: { keys: ["Home"], does: "First frame", only: "recording", run: () => go(model.source.first) },
    last: { keys: ["End"], does: "Last frame", only: "recording", run: () => go(model.source.last) },
    nextDoubt: { keys: ["D"], does: "Next doubtful stretch", only: "recording", run: () => jumpToDoubt(1) },
    previousDoubt: { keys: ["Shift+D"], does: "Previous doubtful stretch", only: "recording", run: () => jumpToDoubt(-1) },
    nextMovement: { keys: ["M"], does: "Next movement", only: "recording", run: () => jumpToMovement(1) },
    previousMovement: { keys: ["Shift+M"], does: "Previous movement", only: "recording", run: () => jumpToMovement(-1) },
    nextPrompt: { keys: ["]"], does: "Next prompt", only: "recording", run: () => jumpToPrompt(1) },
    previousPrompt: { keys: ["["], does: "Previous prompt", only: "recording", run: () => jumpToPrompt(-1) },
  },
  Looking: {
    zoomIn: { keys: ["+", "="], does: "Zoom in", run: () => zoom(1.5) },
    zoomOut: { keys: ["-"], does: "Zoom out", run: () => zoom(1 / 1.5) },
    fit: { keys: ["0"], does: "Show the whole frame", run: () => zoom(0) },
    palette: { keys: ["P"], does: "Next palette", run: nextPalette },
    help: { keys: ["?"], does: "List the keys", run: () => $("help").showModal() },
  },
  Targets: {
    nextTarget: { keys: ["ArrowDown"], does: "Select the next target", ready: some, run: () => stepTarget(1) },
    previousTarget: { keys: ["ArrowUp"], does: "Select the previous target", ready: some, run: () => stepTarget(-1) },
    deselect: { keys: ["Escape"], does: "Select none", run: () => choose(null) },
    keep: { keys: ["K"], does: "Keep this box, as a prompt", only: "recording", ready: () => hasBox() && !hasPrompt(), run: () => withBox("place") },
    tighten: { keys: ["T"], does: "Tighten this box round its object", ready: hasBox, run: () => withBox("tighten") },
    start: { keys: ["S"], does: "Start here: drop earlier boxes", only: "recording", ready: hasBox, run: () => withBox("start") },
    end: { keys: ["E"], does: "End here: the target has left", only: "recording", ready: selection, run: () => edit("end") },
    remove: { keys: ["Delete", "Backspace"], does: "Remove this frame's prompt", ready: hasPrompt, run: () => edit("remove") },
    delete: { keys: ["Shift+Delete", "Shift+Backspace"], does: "Delete the target", ready: selection, run: () => edit("delete") },
    rename: { keys: ["N"], does: "Rename it", only: "recording", ready: selection, run: () => type("name") },
    classify: { keys: ["C"], does: "Give its class", only: "recording", ready: selection, run: () => type("class") },
    undo: { keys: ["Ctrl+Z"], does: "Undo", ready: () => model.state.undo, run: () => edit("undo") },
    redo: { keys: ["Ctrl+Shift+Z", "Ctrl+Y"], does: "Redo", ready: () => model.state.redo, run: () => edit("redo") },
    export: { keys: ["X"], does: "Export", only: "recording", ready: some, run: () => (pause(), $("export").showModal()) },
    accept: { keys: ["Enter"], does: "Start tracking", only: "choosing", ready: some, run: () => finish("accept", "Tracking has started") },
    cancel: { keys: [], does: "Leave without tracking", only: "choosing", run: () => finish("cancel", "Nothing will be tracked") },
  },
};
