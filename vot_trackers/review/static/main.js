// Starting the page. Each of the other modules listens to the model by itself.

import { $ } from "./dom.js";
import "./exports.js";
import { go, play } from "./film.js";
import "./gestures.js";
import { bindKeys } from "./keys.js";
import { complain, showTroubles } from "./messages.js";
import { model } from "./model.js";
import "./panels.js";
import { get } from "./server.js";
import "./timeline.js";

addEventListener("error", (event) => event.error && complain(event.error));
addEventListener("unhandledrejection", (event) => complain(event.reason));

try {
  const source = (model.source = await get("source"));
  const facts = [`${source.width}×${source.height}`, source.fps && `${Number(source.fps.toFixed(2))} frames a second`, source.tracker];
  document.body.classList.toggle("choosing", Boolean(source.choosing));
  document.title = `${source.name} · vot-trackers`;
  $("title").textContent = source.name;
  $("about").textContent = facts.filter(Boolean).join(" · ");
  $("saved").title = source.file ?? "";
  bindKeys();
  await go(source.first);
  if (source.live && !model.state.targets.length) play();
} catch (error) {
  showTroubles([error.message]);
}
