// News and errors, in words.

import { $ } from "./dom.js";

const SHOWN_FOR = 7000; // milliseconds
let timer;

export const sentence = (text) => (/^[a-z]+ /.test(text) ? text[0].toUpperCase() + text.slice(1) : text).replace(/(?<![.?])$/, ".");

function toast(text, kind) {
  Object.assign($("toast"), { textContent: text, className: kind, hidden: false });
  clearTimeout(timer);
  timer = setTimeout(dismiss, SHOWN_FOR + 30 * text.length);
}

export const tell = (text) => toast(text, "news");
export const complain = (error) => toast(sentence(error.message ?? String(error)), "");
export const dismiss = () => ($("toast").hidden = true);

/** Troubles that last until their cause is gone. */
export function showTroubles(troubles) {
  const text = troubles.map(sentence).join("\n");
  if ($("banner").textContent !== text) Object.assign($("banner"), { textContent: text, hidden: !text });
}
