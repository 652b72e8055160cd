// Passing messages, and the question before anything is erased.

import { call } from "./api.js";
import { drawView } from "./cutouts.js";
import { byId, element, setList } from "./dom.js";
import { state } from "./state.js";

const TOAST_MS = 6000;
const note = byId("toast");
const question = byId("question");
let fading;

/** `undo` is offered as a button beside the sentence. */
export function toast(sentence, undo) {
  // Outside an open dialog it would be covered, and hidden from screen readers.
  const place = document.querySelector("dialog[open]") ?? byId(state.view === "teach" ? "talk" : state.view);
  if (note.parentNode !== place) place.append(note);
  note.replaceChildren(element("span", {}, sentence));
  if (undo) note.append(element("button", { className: "small", onclick: undo }, "Undo"));
  clearTimeout(fading);
  fading = setTimeout(() => note.replaceChildren(), TOAST_MS);
}

/** Fills the list that each box for a name completes from. */
export async function offerNames() {
  const objects = await call("/api/objects").catch(() => []);
  setList(byId("names"), objects.map(({ name }) => name).sort(), (value) => element("option", { value }));
}

function illustrate(dialog, view) {
  const picture = dialog.querySelector("canvas");
  picture.hidden = view == null;
  picture.width = 0;
  if (view != null) drawView(picture, view);
}

/** Resolves to the name that the user types, or to null. */
export function askName(text, { view, action = "Teach" } = {}) {
  const [dialog, box] = [byId("naming"), byId("naming-name")];
  byId("naming-text").textContent = text;
  byId("naming-yes").textContent = action;
  illustrate(dialog, view);
  offerNames();
  box.value = dialog.returnValue = "";
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.onclose = () => resolve(dialog.returnValue === "yes" ? box.value : null);
    byId("naming-cancel").onclick = () => dialog.close();
    box.form.onsubmit = (event) => {
      event.preventDefault();
      dialog.close("yes");
    };
  });
}

/** Resolves to "yes" for `action`, to "other" for `other`, and else to "". `view` is shown. */
export function agrees({ title, text, action, other, view }) {
  byId("question-title").textContent = title;
  byId("question-text").textContent = text;
  byId("question-yes").textContent = action;
  Object.assign(byId("question-other"), { textContent: other, hidden: !other });
  illustrate(question, view);
  question.returnValue = "";
  question.showModal();
  return new Promise((resolve) => {
    question.onclose = () => resolve(question.returnValue);
  });
}

for (const button of question.querySelectorAll("button")) {
  button.onclick = () => question.close(button.value);
}
