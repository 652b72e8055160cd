// Changes to what was taught. Whatever erases pictures asks first.

import { call } from "../shell/api.js";
import { counted, element, setList } from "../shell/dom.js";
import { agrees, askName, toast } from "../shell/notices.js";
import { state, update } from "../shell/state.js";
import { refreshKnowledge } from "../shell/sync.js";

/** `report` makes a sentence of the change, or of the last one if there are several. */
export async function edit(report, ...request) {
  try {
    await announce([await call(...request)].flat().at(-1), report);
  } catch (error) {
    toast(error.message);
  }
}

async function announce(change, report) {
  update({ edits: state.edits + 1 });
  await refreshKnowledge();
  const isUndoable = change.step != null && change.action !== "undo";
  toast(report(change), isUndoable ? () => undoStep(change.step) : null);
}

/** It reverses that step or nothing, whatever others have done since. */
export const undoStep = (step) => edit((change) => `Undid ${change.description}.`, "/api/undo", "POST", { step });

export async function rename(object, name) {
  const path = `/api/objects/${object.id}`;
  try {
    await announce(await call(path, "PATCH", { name, merge: false }), (change) => `Renamed to “${change.name}”.`);
  } catch (error) {
    if (error.status !== 409) return toast(error.message);
    const title = `Merge “${object.name}” into “${name.trim()}”?`;
    if (await agrees({ title, text: "They become one object.", action: "Merge" })) {
      await edit((change) => `Merged into “${change.name}”.`, path, "PATCH", { name });
    }
  }
}

export async function forget({ id, name, cover }) {
  const text = "All its pictures are erased. This cannot be undone.";
  if (await agrees({ title: `Forget “${name}”?`, text, action: "Forget", view: cover })) {
    await edit(() => `Forgot “${name}”.`, `/api/objects/${id}`, "DELETE");
  }
}

/** `path` is that of a lesson or a view. Without a name, it asks for one and shows `view`. */
export async function move(path, view, name) {
  name ??= await askName("It moves to that object, which may be a new one.", { view, action: "Move" });
  if (name) await edit((change) => `Moved it to “${change.name}”.`, path, "PATCH", { name });
}

export async function removeView(view) {
  const text = "Remove a view that shows a hand or the room. Move one that shows another object.";
  const choice = await agrees({ title: "Remove this view?", text, action: "Remove", other: "Move…", view });
  if (choice === "other") await move(`/api/views/${view}`, view);
  else if (choice) await edit(() => "Removed the view.", `/api/views/${view}`, "DELETE");
}

async function erase({ id, views }, about) {
  const text = `This erases its ${counted(views, "view")} for good.`;
  if (await agrees({ title: `Erase the lesson about “${about}”?`, text, action: "Erase" })) {
    await edit(() => "Erased the lesson.", `/api/lessons/${id}`, "DELETE");
  }
}

export function setLessons(list, lessons, most = Infinity) {
  const newestFirst = lessons.toSorted((a, b) => b.id - a.id).slice(0, most);
  setList(list, newestFirst, (lesson) => {
    const about = lesson.name || lesson.categories.join(" ");
    const style = { dateStyle: "medium", timeStyle: "short" };
    const when = new Date(1000 * lesson.time).toLocaleString([], style);
    const where = lesson.station ? `station ${lesson.station}` : "from files";
    const facts = [counted(lesson.views, "view"), where, when].join(" · ");
    const button = (verb, onclick) =>
      element("button", { className: "small changes", ariaLabel: `${verb} the lesson about ${about} of ${when}`, onclick }, verb);
    return element(
      "li",
      {},
      element("p", {}, element("bdi", {}, about), element("span", { className: "quiet" }, facts)),
      lesson.name ? button("Move", () => move(`/api/lessons/${lesson.id}`)) : "",
      button("Erase", () => erase(lesson, about)),
    );
  });
}
