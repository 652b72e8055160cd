// Searching photos and videos for the taught objects. Closing the dialog cancels the work.

import { upload } from "../shell/api.js";
import { byId, counted, element, setText } from "../shell/dom.js";
import { toast } from "../shell/notices.js";

const MOST_FILES = 20;
/** With more things, their names would hide the photo, so the colours alone tell them apart. */
const MOST_LABELS = 12;
const FOOTAGE = /^(image|video)\/| .*\.(hei[cf]|mkv|mts)$/i;
const dialog = byId("found");
let cancel = null;

function svg(tag, attributes) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [key, value] of Object.entries(attributes)) made.setAttribute(key, value);
  return made;
}

/** Gives the node the colour of the name with that index. An unknown thing has -1, and is grey. */
function coloured(node, index) {
  if (index >= 0) node.style.setProperty("--colour", `oklch(0.82 0.16 ${160 + 137.5 * index})`);
  return node;
}

/** The photo with its outlines, or nothing if this browser cannot show it. */
async function figures(file, objects, names) {
  const photo = element("img", { src: URL.createObjectURL(file), alt: "" });
  const isShown = await photo.decode().then(() => true, () => false);
  URL.revokeObjectURL(photo.src);
  if (!isShown) return [];
  const { naturalWidth: width, naturalHeight: height } = photo;
  const outlines = svg("svg", { viewBox: `0 0 ${width} ${height}`, "aria-hidden": true });
  const figure = element("figure", {}, photo, outlines);
  figure.style.setProperty("--shape", width / height);
  for (const { name, box: [left, top, across], outline } of objects) {
    outlines.append(coloured(svg("polygon", { points: outline.join(" ") }), names.indexOf(name)));
    if (name === null || objects.length > MOST_LABELS) continue;
    const label = coloured(element("bdi", {}, name), names.indexOf(name));
    label.style.setProperty("--x", (left + across / 2) / width);
    label.style.setProperty("--y", top / height);
    figure.append(label);
  }
  return [figure];
}

async function section(file, { objects, counts, error }) {
  const title = element("h3", { dir: "auto" }, file.name);
  if (error) return element("section", {}, title, element("p", { className: "danger" }, error));
  const names = Object.keys(counts);
  const tag = (name, count, index) =>
    coloured(element("li", {}, element("bdi", {}, name), " ", element("strong", {}, `× ${count}`)), index);
  const tags = names.map((name, index) => tag(name, counts[name], index));
  const unknown = objects.filter(({ name }) => name === null).length;
  if (unknown) tags.push(tag("unknown", unknown, -1));
  const isPhoto = objects.every(({ start }) => start == null);
  const list = element("ul", { className: "tags", ariaLabel: "Counts" }, ...tags);
  return element("section", {}, title, list, ...(isPhoto ? await figures(file, objects, names) : []));
}

function show(title, parts, button = "Done") {
  setText(byId("found-title"), title);
  byId("found-parts").replaceChildren(...parts);
  setText(byId("found-close"), button);
}

export async function search(given) {
  const files = given.filter(({ type, name }) => FOOTAGE.test(`${type} ${name}`));
  if (!files.length) return toast("Drop a photo to search it. To teach from files, drop them on the Objects view.");
  if (files.length > MOST_FILES) return toast(`The console searches up to ${MOST_FILES} files at a time.`);
  cancel?.abort();
  const { signal } = (cancel = new AbortController());
  const form = new FormData();
  for (const file of files) form.append("files", file);
  show("Searching…", [element("progress", { ariaLabel: "Searching" })], "Cancel");
  if (!dialog.open) dialog.showModal();
  try {
    const scenes = await (await upload("/api/find", form, signal)).json();
    const sections = await Promise.all(scenes.map((scene, index) => section(files[index], scene)));
    const total = scenes.flatMap(({ counts }) => Object.values(counts)).reduce((sum, count) => sum + count, 0);
    if (!signal.aborted) show(total ? `Found ${counted(total, "thing")}` : "Found no taught object", sections);
  } catch (error) {
    if (!signal.aborted) show("That did not work", [element("p", { className: "danger" }, error.message)]);
  }
}

dialog.onclose = () => dialog.open || cancel.abort();
byId("found-close").onclick = () => dialog.close();
byId("search-photo").onclick = () => byId("searched-files").click();
byId("searched-files").onchange = ({ target }) => {
  const files = [...target.files];
  target.value = "";
  search(files);
};
