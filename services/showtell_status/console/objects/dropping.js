// Teaching from files: dropped on the Objects view or on one object, or chosen with a button.
// What is dropped anywhere else is searched.

import { search } from "../find/find.js";
import { upload } from "../shell/api.js";
import { byId, counted } from "../shell/dom.js";
import { askName, toast } from "../shell/notices.js";
import { state } from "../shell/state.js";
import { refreshKnowledge } from "../shell/sync.js";
import { showReport } from "./report.js";

/** An archive or a label file. */
const MAY_GIVE_NAMES = /\.(zip|tm|json|xml|txt|csv)$/i;
let marked = null;

/** Every file under a dropped entry, as [path, file]. */
async function filesIn(entry) {
  if (entry.isFile) {
    return [[entry.fullPath.slice(1), await new Promise((...settle) => entry.file(...settle))]];
  }
  const reader = entry.createReader();
  const found = [];
  // A browser hands over a folder's entries in batches.
  for (let batch; (batch = await new Promise((...settle) => reader.readEntries(...settle))).length; ) {
    for (const each of batch) found.push(...(await filesIn(each)));
  }
  return found;
}

function otherObject([start, end]) {
  return `Left out ${start.toFixed(1)} s to ${end.toFixed(1)} s, which shows another object.`;
}

function sections({ lessons, notes }) {
  const taught = lessons.map(({ name, source, views, repeated, used, problem, skipped, left_out }) => ({
    title: name,
    text: problem ?? `${counted(views, "view")} from ${source}${repeated ? ", which were here already" : ""}`,
    failed: problem !== null,
    lines: [...left_out.map(otherObject), ...skipped],
    folded: [`${counted(used.length, "picture")} used`, used],
  }));
  const warnings = lessons.map(({ warning }) => warning).filter(Boolean);
  const first = warnings.length ? [{ title: "Worth a look", lines: warnings }] : [];
  return [...first, ...taught, ...(notes.length ? [{ title: "Passed over", lines: notes }] : [])];
}

async function teach(files, name) {
  if (!files.length) return toast("There is no file in that.");
  if (!name && files.every(([path]) => !path.includes("/") && !MAY_GIVE_NAMES.test(path))) {
    name = await askName("All these files become one object.");
    if (!name) return;
  }
  const form = new FormData();
  if (name) form.append("name", name);
  for (const [path, file] of files) form.append("files", file, path);
  const error = await showReport(`Learning from ${counted(files.length, "file")}…`, async (signal) => {
    const report = await (await upload("/api/lessons", form, signal)).json();
    const learned = new Set(report.lessons.filter((each) => !each.problem).map((each) => each.name));
    return [learned.size ? `Learned ${counted(learned.size, "object")}` : "Nothing was learned", sections(report)];
  });
  refreshKnowledge();
  if (error?.status !== 409 || name) return;
  // It cannot tell what the files show.
  byId("report").close();
  const given = await askName("No folder names the object. All these files become one.");
  if (given) await teach(files, given);
}

/** The card, the open object or the whole view, if files may be dropped there. */
function zoneOf({ target, dataTransfer }) {
  const isAllowed = state.view === "objects" && !state.readOnly && dataTransfer.types.includes("Files");
  if (!isAllowed || target.closest?.("#search-photo") || document.querySelector("dialog[open]:not(#details)")) return null;
  return byId("details").open ? byId("details") : (target.closest?.("#gallery a") ?? byId("objects"));
}

function mark(zone) {
  if (zone === marked) return;
  marked?.classList.remove("dropping");
  zone?.classList.add("dropping");
  marked = zone;
}

const nameOf = (id) => state.objects?.find((object) => object.id === id)?.name;

addEventListener("dragover", (event) => {
  // Otherwise a drop that misses would make the browser leave the page for the file.
  if (event.dataTransfer.types.includes("Files")) event.preventDefault();
  mark(zoneOf(event));
});
addEventListener("dragleave", ({ relatedTarget }) => relatedTarget || mark(null));
addEventListener("drop", async (event) => {
  if (!event.dataTransfer.types.includes("Files")) return;
  event.preventDefault();
  const zone = zoneOf(event);
  mark(null);
  if (!zone) return document.querySelector("dialog[open]:not(#found)") || search([...event.dataTransfer.files]);
  const name = nameOf(Number(zone.dataset.object ?? state.opened));
  // The items are gone once this handler first waits.
  const items = [...event.dataTransfer.items].filter((item) => item.kind === "file");
  const reading = items.map((item) => {
    const [entry, file] = [item.webkitGetAsEntry(), item.getAsFile()];
    return entry?.isDirectory ? filesIn(entry) : [[file.name, file]];
  });
  const found = await Promise.all(reading).catch(() => toast("The browser could not read those files."));
  if (found) teach(found.flat(), name);
});

for (const [button, input] of [["add-files", "chosen-files"], ["add-to-object", "chosen-files"], ["add-folder", "chosen-folder"]]) {
  byId(button).onclick = () => byId(input).click();
  byId(input).onchange = ({ target }) => {
    const files = [...target.files].map((file) => [file.webkitRelativePath || file.name, file]);
    target.value = "";
    teach(files, nameOf(state.opened));
  };
}
