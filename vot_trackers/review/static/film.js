// Going to a frame, and playing.

import { $, clamp } from "./dom.js";
import { complain } from "./messages.js";
import { cover, emit, model } from "./model.js";
import { getFrame, post } from "./server.js";

const CACHE_BYTES = 150e6;
const FASTEST = 60; // frames a second that are shown; past that, frames are left out
const READ_AHEAD = 3; // frames

const cache = new Map(); // promises of frames, the least recently used first
let fetching = Promise.resolve();
let arriving = null;
let performances = 0; // Each start or stop of playing ends the loop before it.

/** The frame `steps` after the one nearest to `number`. A folder's numbers may have gaps. */
export function stepped(number, steps = 0) {
  const { first, last, numbers } = model.source;
  if (!numbers) return clamp(Math.round(number) + steps, first, last);
  const index = numbers.findIndex((other) => other >= Math.round(number));
  return numbers[clamp((index < 0 ? numbers.length - 1 : index) + steps, 0, numbers.length - 1)];
}

/** Frames are asked for one at a time and in order, which is how a video decodes fastest. */
function load(number) {
  const frame = cache.get(number) ?? fetching.then(() => getFrame(number));
  if (!cache.delete(number)) fetching = frame.catch(() => cache.delete(number));
  cache.set(number, frame);
  const room = Math.max(CACHE_BYTES / (model.frame?.values.byteLength ?? 1), READ_AHEAD + 1);
  while (cache.size > room) cache.delete(cache.keys().next().value);
  return frame;
}

function show(frame) {
  model.frame = frame;
  emit("frame");
}

async function arrive() {
  try {
    do {
      const [frame] = await Promise.all([load(model.wanted), cover(model.wanted)]);
      show(frame);
    } while (model.frame.number !== model.wanted);
  } catch (error) {
    model.wanted = model.frame?.number ?? model.wanted;
    pause();
    emit("wanted");
    complain(error);
  }
  arriving = null;
}

/** While a frame is on its way, only the last of the calls meanwhile counts. */
function seek(number) {
  model.wanted = stepped(number);
  emit("wanted");
  return (arriving ??= arrive());
}

export function go(number) {
  pause();
  return seek(number);
}

export const settled = () => arriving;

function setPlaying(playing) {
  model.playing = playing;
  document.body.classList.toggle("playing", playing);
  emit("playing");
  return ++performances;
}

export function pause() {
  if (model.playing) setPlaying(false);
}

export async function play() {
  const turn = setPlaying(true);
  if (model.source.live) return watch(turn);
  if (model.wanted === model.source.last) await seek(model.source.first);
  let due = performance.now();
  while (turn === performances && model.wanted < model.source.last) {
    const rate = model.source.pace * Number($("speed").value);
    const stride = Math.ceil(rate / FASTEST);
    for (let ahead = 1; ahead <= READ_AHEAD; ahead++) load(stepped(model.wanted, ahead * stride));
    due = Math.max(due + (1000 * stride) / rate, performance.now() - 100);
    await new Promise((resolve) => setTimeout(resolve, due - performance.now()));
    if (turn === performances) await seek(stepped(model.wanted, stride));
  }
  if (turn === performances) pause();
}

/** Show a camera. The frame on the screen is the server's own whenever `settled` has resolved. */
async function watch(turn) {
  await arriving;
  while (turn === performances) {
    arriving = post("commands/advance").then(() => getFrame(0)).then(show);
    arriving = arriving.catch((error) => (pause(), complain(error)));
    await arriving;
  }
}
