// The text round the frame: the list of targets, the selected one's name and class, the clock and the hint.

import { enqueue } from "./actions.js";
import { $, element } from "./dom.js";
import { go } from "./film.js";
import { boxOf, choose, edit, model, on, selection } from "./model.js";
import { reveal } from "./stage.js";

const HINTS = {
  prompted: "This box is a prompt. Drag it or its edges to change it.",
  doubtful: "This box is doubtful. Drag it if it is wrong, or press K to keep it.",
  occluded: "The target seems hidden here. Drag the box if it is wrong, or press E if the target has left.",
  lost: "The target is lost here. Shift-click it if you see it, or press E if it has left.",
  pending: "This stretch is being tracked.",
};
let listed = "";

/** Select a target, and go to its nearest frame if it is not on this one. */
export async function visit(target) {
  choose(target.name);
  const nearest = target.found.map(([first, last]) => Math.min(Math.max(model.wanted, first), last));
  nearest.sort((a, b) => Math.abs(a - model.wanted) - Math.abs(b - model.wanted));
  if (nearest.length && nearest[0] !== model.wanted) await go(nearest[0]);
  reveal();
}

function row({ name, colour, doubtful, class: category }) {
  const swatch = element("i");
  swatch.style.background = colour;
  const parts = [swatch, element("b", {}, name), element("span", { className: "quiet" }, category)];
  if (doubtful.length) parts.push(element("em", {}, `${doubtful.length} doubtful`));
  const onclick = () => visit(model.state.targets.find((target) => target.name === name));
  return element("li", {}, element("button", { onclick }, ...parts));
}

function showTargets() {
  const { targets, progress } = model.state;
  if (listed !== (listed = JSON.stringify(targets.map((target) => [target.name, target.colour, target.class, target.doubtful.length])))) {
    $("targets").replaceChildren(...targets.map(row));
    const classes = new Set(targets.map((target) => target.class).filter(Boolean));
    $("classes").replaceChildren(...[...classes].map((value) => element("option", { value })));
  }
  targets.forEach((target, index) => ($("targets").children[index].firstChild.ariaPressed = target === selection()));
  $("count").textContent = targets.length || "";
  $("empty").hidden = targets.length > 0;
  $("inspector").hidden = !selection();
  for (const id of ["name", "class"]) if (document.activeElement !== $(id)) $(id).value = selection()?.[id] ?? "";
  $("progress").hidden = !progress;
  if (progress) Object.assign($("progress").firstChild, { max: progress[1] || 1, value: progress[0] });
  if (model.source.file) {
    const name = model.source.file.split(/[\\/]/).pop();
    $("saved").textContent = `${model.state.undo || model.state.redo ? "Saved" : "Changes are saved"} in ${name}`;
  }
}

function hint() {
  const box = boxOf(selection());
  if (model.source.live && !model.state.targets.length) return "Click a target, or drag a box round it. Space freezes the camera's picture, or lets it run.";
  if (!selection() || model.source.choosing) return "Click an object to add it, or drag a box round it. Scroll to zoom.";
  if (!box) return "The selected target has no box here. Shift-click or Shift-drag to give it one.";
  return HINTS[box.mark] ?? `Tracked with confidence ${box.confidence.toFixed(2)}. Drag the box or its edges to correct it, or Shift-click the object.`;
}

function showClock() {
  const { time } = model.frame;
  const seconds = time === null ? "" : ` · ${Math.floor(time / 60)}:${(time % 60).toFixed(2).padStart(5, "0")}`;
  $("clock").textContent = `of ${model.source.last}${seconds}`;
}

for (const [id, action] of [["name", "rename"], ["class", "classify"]]) {
  let target; // A click elsewhere may select another before the field reports its change.
  $(id).addEventListener("focus", () => (target = model.selected));
  $(id).addEventListener("change", () => {
    const details = { target, text: $(id).value };
    enqueue(() => edit(action, details)).then(showTargets);
  });
}

const showNumber = () => document.activeElement === $("frame") || ($("frame").value = model.wanted);
$("frame").addEventListener("change", () => Number.isFinite($("frame").valueAsNumber) && go($("frame").valueAsNumber));
$("frame").addEventListener("blur", showNumber);

on("state selection", showTargets);
on("selection", () => $("targets").querySelector('[aria-pressed="true"]')?.scrollIntoView({ block: "nearest" }));
on("state selection frame", () => ($("hint").textContent = hint()));
on("frame", showClock);
on("wanted", showNumber);
