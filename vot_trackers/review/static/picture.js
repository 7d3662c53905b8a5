// A frame's values as colours: the levels, the palettes and the histogram.

import { $, clamp, dragging, element, ink, surface } from "./dom.js";
import { emit, model, on } from "./model.js";

const PALETTES = {
  "White hot": ["000000", "ffffff"],
  "Black hot": ["ffffff", "000000"],
  Iron: ["000008", "2b0a6b", "7a0f9b", "bd2586", "e5522c", "f78c05", "fdcb18", "fffbe8"],
  Rainbow: ["1c1040", "3f5fdf", "25bde3", "52ea7b", "cfe934", "fb9623", "dc3a08", "fff0ec"],
};
const RECORDED = "As recorded"; // offered once a frame has colour
const SAMPLES = 20000; // pixels that the levels are taken from
const TELEMETRY = 4; // rows at the top and the bottom that may be no picture
const FOLLOWING = 0.15; // Automatic levels move by this share on each played frame, so that they do not flicker.

export const picture = element("canvas");
const levels = { low: 0, high: 255 };
let image;
let sample = [];
let heldAxis = null; // the histogram's range, while it is being dragged on

function paletteColours() {
  const stops = (PALETTES[$("palette").value] ?? PALETTES["White hot"]).map((hex) => hex.match(/../g).map((pair) => parseInt(pair, 16)));
  const bytes = new Uint8ClampedArray(4 * 256).fill(255);
  for (let level = 0; level < 256; level++) {
    const place = (level / 255) * (stops.length - 1);
    const [from, to] = [stops[Math.floor(place)], stops[Math.ceil(place)]];
    from.forEach((value, channel) => (bytes[4 * level + channel] = value + (place % 1) * (to[channel] - value)));
  }
  return bytes;
}

function takeSample() {
  const { width, height } = model.source;
  const { values, channels } = model.frame;
  const margin = height > 6 * TELEMETRY ? TELEMETRY * width * channels : 0;
  const step = Math.ceil(Math.sqrt(values.length / SAMPLES)) ** 2 + (values.length > SAMPLES ? 1 : 0);
  const taken = [];
  for (let at = margin; at < values.length - margin; at += step) if (Number.isFinite(values[at])) taken.push(values[at]);
  sample = values.constructor.from(taken).sort();
}

/** Without the few most extreme pixels, which may be stuck. */
const sampleRange = () => (sample.length ? [0.002, 0.9992].map((share) => sample[Math.floor(share * sample.length)]) : [0, 1]);

function followLevels() {
  const [low, high] = sampleRange();
  const share = model.playing && low < levels.high && high > levels.low ? FOLLOWING : 1;
  levels.low += share * (low - levels.low);
  levels.high += share * (high - levels.high);
}

function brightness(bgr) {
  const grey = new Float32Array(bgr.length / 3);
  for (let at = 0; at < grey.length; at++) grey[at] = 0.114 * bgr[3 * at] + 0.587 * bgr[3 * at + 1] + 0.299 * bgr[3 * at + 2];
  return grey;
}

function paint() {
  const { values, channels } = model.frame;
  const { low, high } = levels;
  const gain = high === low ? 0 : 255 / (high - low);
  const colours = paletteColours();
  if (channels === 1 || $("palette").value !== RECORDED) {
    const [words, output] = [new Uint32Array(colours.buffer), new Uint32Array(image.data.buffer)];
    const grey = channels === 1 ? values : brightness(values);
    for (let at = 0; at < grey.length; at++) {
      const level = (grey[at] - low) * gain + 0.5;
      output[at] = words[level > 255 ? 255 : level > 0 ? level | 0 : 0];
    }
  } else {
    for (let from = 0, to = 0; from < values.length; from += 3, to += 4) {
      for (let channel = 0; channel < 3; channel++) image.data[to + channel] = (values[from + 2 - channel] - low) * gain;
      image.data[to + 3] = 255;
    }
  }
  picture.getContext("2d").putImageData(image, 0, 0);
  drawHistogram(colours);
  for (const end of ["low", "high"]) if (document.activeElement !== $(end)) $(end).value = rounded(levels[end]);
  emit("picture");
}

function rounded(value) {
  const decimals = 2 - Math.floor(Math.log10(Math.abs(levels.high - levels.low) || 1));
  return Number(value.toFixed(model.frame.type.startsWith("uint") ? 0 : clamp(decimals, 0, 20)));
}

function axis() {
  const ends = [...sampleRange(), levels.low, levels.high];
  const [low, high] = [Math.min(...ends), Math.max(...ends)];
  const margin = 0.12 * (high - low) || 1;
  return heldAxis ?? [low - margin, high + margin];
}

function drawHistogram(colours) {
  const { context, width, height } = surface($("histogram"));
  const [from, to] = axis();
  const across = (value) => ((value - from) / (to - from)) * width;
  const counts = new Uint32Array(clamp(Math.floor(model.frame.type.startsWith("uint") ? to - from : 64), 1, 64));
  for (const value of sample) counts[Math.floor(((value - from) / (to - from)) * counts.length)]++;
  const [most, bar] = [Math.log1p(Math.max(...counts)), width / counts.length];
  context.fillStyle = "#566179";
  counts.forEach((count, index) => context.fillRect(index * bar, height - 8, bar - 1, (-Math.log1p(count) / most) * (height - 12)));
  for (let x = 0; x < width; x += 2) {
    const level = clamp(Math.round((255 * (x - across(levels.low))) / (across(levels.high) - across(levels.low))) || 0, 0, 255);
    context.fillStyle = `rgb(${colours.subarray(4 * level, 4 * level + 3).join()})`;
    context.fillRect(x, height - 7, 2, 7);
  }
  context.fillStyle = ink("accent");
  for (const end of [levels.low, levels.high]) context.fillRect(across(end) - 1, 0, 2, height);
}

function setLevel(end, value) {
  if (Number.isFinite(value)) levels[end] = value;
  $("automatic").checked = false;
  paint();
}

/** The value of the pixel at a place in the frame, in words. */
export function valueAt(x, y) {
  const { values, channels, celsius } = model.frame;
  const at = (y * model.source.width + x) * channels;
  if (channels === 3) return `RGB ${[2, 1, 0].map((channel) => Number(values[at + channel].toPrecision(6))).join(" ")}`;
  if (Number.isNaN(values[at])) return "no value";
  return celsius ? `${values[at].toFixed(2)} °C` : `value ${Number.isInteger(values[at]) ? values[at] : Number(values[at].toPrecision(6))}`;
}

export function nextPalette() {
  $("palette").selectedIndex = ($("palette").selectedIndex + 1) % $("palette").length;
  paint();
}

$("palette").append(...Object.keys(PALETTES).map((name) => element("option", {}, name)));
$("palette").addEventListener("change", paint);
$("automatic").addEventListener("change", () => ($("automatic").checked && followLevels(), paint()));
for (const end of ["low", "high"]) $(end).addEventListener("input", () => setLevel(end, $(end).valueAsNumber));

$("histogram").addEventListener("pointerdown", (event) => {
  const [from, to] = (heldAxis = axis());
  const value = ({ offsetX }) => from + clamp(offsetX / $("histogram").clientWidth, 0, 1) * (to - from);
  const end = Math.abs(value(event) - levels.low) < Math.abs(value(event) - levels.high) ? "low" : "high";
  dragging(event, (moved) => setLevel(end, value(moved)), () => ((heldAxis = null), paint()));
});

on("frame", () => {
  if (!image) {
    [picture.width, picture.height] = [model.source.width, model.source.height];
    image = new ImageData(picture.width, picture.height);
    $("automatic").checked = model.frame.type !== "uint8";
  }
  if (model.frame.channels > 1 && $("palette").options[0].value !== RECORDED) {
    $("palette").prepend(element("option", { selected: $("palette").selectedIndex === 0 }, RECORDED));
  }
  takeSample();
  if ($("automatic").checked) followLevels();
  paint();
});
