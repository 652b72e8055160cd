// Passing messages, and the question before anything is erased.

import { drawView } from "./cutouts.js";
import { byId, element } from "./dom.js";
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

/** Resolves to the name that the user types, or to null. */
export function askName(text) {
  const [dialog, box] = [byId("naming"), byId("naming-name")];
  byId("naming-text").textContent = text;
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

/** Resolves to true if the user chooses `action`. `view` is a stored view to show. */
export function agrees({ title, text, action, view }) {
  byId("question-title").textContent = title;
  byId("question-text").textContent = text;
  byId("question-yes").textContent = action;
  const picture = question.querySelector("canvas");
  picture.hidden = view == null;
  if (view != null) drawView(picture, view);
  question.returnValue = "";
  question.showModal();
  return new Promise((resolve) => {
    question.onclose = () => resolve(question.returnValue === "yes");
  });
}

for (const button of question.querySelectorAll("button")) {
  button.onclick = () => question.close(button.value);
}
