// Binding the actions to keys and buttons, and listing them.

import { GROUPS, enqueue, isBusy } from "./actions.js";
import { $, element } from "./dom.js";
import { model, on } from "./model.js";

const ACTIONS = Object.assign({}, ...Object.values(GROUPS));
const SIGNS = { ArrowLeft: "←", ArrowRight: "→", ArrowUp: "↑", ArrowDown: "↓", Escape: "Esc", Ctrl: /Mac/.test(navigator.platform) ? "⌘" : "Ctrl" };
const MOUSE = [
  ["Click", "Add the object under the pointer"],
  ["Drag", "Add a box, or move or resize one"],
  ["Shift + click or drag", "Put the selected target there"],
  [`${SIGNS.Ctrl} + click or drag`, "Add a target inside another's box"],
  ["Wheel", "Zoom the frame or the timeline"],
  ["Right drag", "Move the zoomed frame"],
];

const offered = ({ only }) => !only || (only === "choosing") === Boolean(model.source.choosing);
const possible = (action) => Boolean(model.frame) && offered(action) && Boolean(action.ready?.() ?? true);
const perform = (action) => enqueue(() => possible(action) && action.run());
const signs = (key) => key.split(/\+(?=.)/).map((part) => SIGNS[part] ?? part);

/** As the table names it. Shift counts only where it does not already choose the sign. */
function chord({ key, ctrlKey, metaKey, shiftKey, altKey }) {
  const sign = key.length === 1 && !/[a-z ]/i.test(key);
  const name = key === " " ? "Space" : key.length === 1 ? key.toUpperCase() : key;
  const held = [(ctrlKey || metaKey) && !altKey && "Ctrl", altKey && !sign && "Alt", shiftKey && !sign && "Shift"];
  return [...held.filter(Boolean), name].join("+");
}

function press(event) {
  const { target, key } = event;
  if (!model.frame || !key || document.querySelector("dialog[open]")) return;
  if (target.matches("input:not([type=checkbox]), select")) {
    if (key === "Escape" && target.matches("#name, #class, #frame")) target.value = target.dataset.before;
    if (key === "Enter" || key === "Escape") target.blur();
    return;
  }
  if (target.matches("button, input") && (key === " " || key === "Enter")) return;
  const action = Object.values(ACTIONS).find((action) => offered(action) && action.keys.includes(chord(event)));
  if (!action) return;
  event.preventDefault();
  if (!(event.repeat && isBusy())) perform(action);
}

function list(title, rows) {
  const entries = rows.flatMap(([term, meaning]) => [element("dt", {}, ...term), element("dd", {}, meaning)]);
  return element("dl", {}, element("h3", {}, title), ...entries);
}

export function bindKeys() {
  const buttons = [...document.querySelectorAll("[data-action]")].map((button) => [button, ACTIONS[button.dataset.action]]);
  for (const [button, action] of buttons) {
    button.title = action.does + (action.keys.length ? ` (${signs(action.keys[0]).join(" ")})` : "");
    button.addEventListener("click", () => perform(action));
  }
  on("state selection frame", () => buttons.forEach(([button, action]) => (button.disabled = !possible(action))));

  const caps = (key) => signs(key).flatMap((sign) => [element("kbd", {}, sign), " "]);
  for (const [title, actions] of Object.entries(GROUPS)) {
    const keyed = Object.values(actions).filter((action) => offered(action) && action.keys.length);
    $("keys").append(list(title, keyed.map((action) => [caps(action.keys[0]), action.does])));
  }
  $("keys").append(list("Mouse", MOUSE.map(([term, meaning]) => [[term], meaning])));

  document.addEventListener("keydown", press);
  document.addEventListener("focusin", ({ target }) => target.matches("input") && (target.dataset.before = target.value));
  // A control that was used with the mouse gives the keys back, or Space would press it again.
  document.addEventListener("click", ({ target, detail }) => detail && target.closest("button, [type=checkbox]")?.blur());
  document.addEventListener("change", ({ target }) => target.matches("select") && target.blur());
  for (const button of document.querySelectorAll("[data-close]")) button.addEventListener("click", () => button.closest("dialog").close());
}
