// The dialog that downloads the tracks in each form.

import { $, element } from "./dom.js";
import { sentence } from "./messages.js";
import { model } from "./model.js";
import { post } from "./server.js";

const MEASUREMENTS = ["time", "cx", "cy", "speed", "body"];
const buttons = [...$("exports").children];

const report = (textContent, className = "") => Object.assign($("export-status"), { textContent, className });

async function deliver(kind) {
  const scale = $("scale").value === "" && !$("scale").validity.badInput ? null : $("scale").valueAsNumber;
  if (scale !== null && !(scale > 0)) throw new Error("the metres per pixel must be a number above 0, or left empty");
  report(model.state.progress ? "Waiting for the tracking to finish…" : "Writing…");
  const columns = kind === "csv" && $("measurements").checked ? MEASUREMENTS : [];
  const { download, name, folder, command, notice } = await post("commands/export", { kind, columns, scale });
  if (download) element("a", { href: download, download: name }).click();
  const done = download ? `Downloaded ${name}.` : `Saved in ${folder}. To rank trackers on it, run\n${command}`;
  report(notice ? `${done}\n${sentence(notice)}` : done, notice ? "failed" : "");
}

for (const button of buttons) {
  button.addEventListener("click", async () => {
    buttons.forEach((other) => (other.disabled = true));
    await deliver(button.dataset.kind).catch((error) => report(sentence(error.message), "failed"));
    buttons.forEach((other) => (other.disabled = false));
  });
}
