// The Objects view: a card for each object, and the latest lessons.

import { cutout } from "../shell/cutouts.js";
import { byId, counted, element, setList, setTags, setText } from "../shell/dom.js";
import { setLessons } from "./edits.js";
import { state, watch } from "../shell/state.js";

const LESSONS_LISTED = 8;
const search = byId("search");

function card({ id, name, cover, categories }) {
  const tags = element("ul", { className: "tags" });
  setTags(tags, categories);
  const title = element("h2", { dir: "auto" }, name);
  const parts = [cutout(cover), title, element("p", { className: "quiet" }), tags];
  const link = element("a", { className: "card", href: `#objects/${id}` }, ...parts);
  link.dataset.object = id;
  return element("li", {}, link);
}

function draw({ objects, lessons }) {
  if (!objects) return;
  const words = search.value.toLowerCase().split(/\s+/);
  const found = objects
    .filter(({ name, categories }) => {
      const text = [name, ...categories].join(" ").toLowerCase();
      return words.every((word) => text.includes(word));
    })
    .toSorted((a, b) => a.name.localeCompare(b.name, undefined, { numeric: true }));
  const gallery = byId("gallery");
  setList(gallery, found, card, (object) => JSON.stringify({ ...object, views: 0 }));
  found.forEach(({ views }, index) => {
    setText(gallery.children[index].querySelector("p"), counted(views, "view"));
  });

  const views = objects.reduce((sum, object) => sum + object.views, 0);
  const all = counted(objects.length, "object");
  const summary = search.value ? `${found.length} of ${all}` : `${all}, ${counted(views, "view")}`;
  setText(byId("objects-summary"), summary);
  byId("no-objects").hidden = objects.length > 0;
  search.hidden = byId("back-up").hidden = byId("open-check").hidden = !objects.length;
  byId("recent").hidden = !lessons.length;
  setLessons(byId("recent-lessons"), lessons, LESSONS_LISTED);
}

watch(["objects", "lessons"], draw);
search.oninput = () => draw(state);
