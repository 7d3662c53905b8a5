// What the page knows. The server owns the prompts and the tracks; this is its latest account of them.

import { showTroubles, tell } from "./messages.js";
import { get, post } from "./server.js";

// None is amber, which means doubt.
const COLOURS = ["#4ade80", "#5cc8ff", "#f472b6", "#a78bfa", "#2dd4bf", "#fb7185", "#bef264", "#e879f9", "#7c9bff"];
const BEHIND = 120; // frames of boxes that are fetched before the wanted frame
const AHEAD = 240;
const POLL_BUSY = 80; // milliseconds
const POLL_SCANNING = 500;
const POLL_IDLE = 1500;

export const model = {
  source: null,
  state: { targets: [], activity: [] },
  frame: null, // the one on the screen
  wanted: 0, // the number of the one that is on its way there
  selected: null, // a target's name
  playing: false,
  closed: false,
};

const events = new EventTarget();
export const emit = (name) => events.dispatchEvent(new Event(name));
export const on = (names, listener) => names.split(" ").forEach((name) => events.addEventListener(name, listener));

export const selection = () => model.state.targets.find((target) => target.name === model.selected);
export const boxOf = (target) => target?.boxes.get(model.frame?.number);

export function choose(name) {
  model.selected = name;
  emit("selection");
}

const places = new Map(); // by name: each target's place in the list, which also gives its colour
let covered = [0, -1];
let asked = 0;
let answered = 0;
let latest = "";
let poll;

function adopt(state) {
  const names = new Set(state.targets.map((target) => target.name));
  for (const name of places.keys()) if (!names.has(name)) places.delete(name);
  const taken = new Set(places.values());
  let free = 0;
  for (const target of state.targets) {
    while (taken.has(free)) free++;
    if (!places.has(target.name)) places.set(target.name, free++);
    target.colour = COLOURS[places.get(target.name) % COLOURS.length];
    target.boxes = new Map((target.boxes ?? []).map(([frame, x, y, w, h, confidence, mark]) => [frame, { x, y, w, h, confidence, mark }]));
    for (const stretches of ["found", "lost", "doubtful", "occluded", "pending"]) target[stretches] ??= [];
  }
  state.targets.sort((a, b) => places.get(a.name) - places.get(b.name));
  model.state = { activity: [], ...state };
  emit("state");
}

/** Fetch the state, and go on doing so: often while the server is working, and seldom otherwise. */
export async function refresh() {
  const turn = ++asked;
  const frames = [Math.max(model.wanted - BEHIND, 0), model.wanted + AHEAD];
  let pause = POLL_IDLE;
  clearTimeout(poll);
  try {
    const state = await get(`state/${frames.join("/")}`);
    if (turn < answered) return;
    [answered, covered] = [turn, frames];
    pause = state.progress ? POLL_BUSY : state.scanned < 1 ? POLL_SCANNING : POLL_IDLE;
    showTroubles(state.errors ?? []);
    if (latest !== (latest = JSON.stringify(state))) adopt(state);
  } catch (error) {
    if (!model.closed) showTroubles([error.message]);
  }
  if (turn === asked && !model.closed) poll = setTimeout(refresh, pause);
}

/** Resolves when the boxes of this frame are known. */
export async function cover(number) {
  if (number < covered[0] || number > covered[1]) await refresh();
  else if (number > covered[1] - AHEAD / 3 && asked === answered) refresh();
}

/** Change the prompts. The selected target and the frame on the screen are meant, unless `details` says otherwise. */
export async function edit(action, details = {}) {
  const request = { action, target: model.selected, frame: model.frame.number, ...details };
  const answer = await post("edit", request);
  if (action === "rename" && places.has(request.target)) places.set(answer.target, places.get(request.target));
  await refresh();
  if (action === "add" || (action === "rename" && model.selected === request.target)) choose(answer.target);
  if (answer.notice) tell(answer.notice);
}
