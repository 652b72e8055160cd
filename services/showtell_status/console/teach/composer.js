// Typed sentences. A name belongs to the showing during which the teacher began to type it.

import { call } from "../shell/api.js";
import { byId, setText } from "../shell/dom.js";
import { toast } from "../shell/notices.js";
import { state, stationPath, update, watch } from "../shell/state.js";

const box = byId("text");

function pinTo(showing, note = "This is about what you showed when you began to type.") {
  setText(byId("pinned"), note);
  update({ pin: showing ?? null });
}

/** Starts a sentence about one of the objects in view. */
export function beginNaming(showing) {
  pinTo(showing, "This is about the object that you chose in the picture.");
  box.value = "This is a ";
  box.focus();
}

async function say(text, showing) {
  if (!state.station) throw new Error("There is no station to talk to yet.");
  await call(stationPath("say"), "POST", { text, showing });
}

watch(["percept", "pin"], ({ percept, pin }) => {
  byId("pinned").hidden = !pin || pin === percept?.showing;
});

box.addEventListener("beforeinput", () => {
  const beginsAnew = box.selectionEnd - box.selectionStart === box.value.length;
  if (beginsAnew) pinTo(state.percept?.showing);
});
box.oninput = () => box.value || pinTo(null);

byId("composer").onsubmit = (event) => {
  event.preventDefault();
  const [text, pin] = [box.value, state.pin];
  if (!text.trim()) return;
  box.value = "";
  pinTo(null);
  say(text, pin).catch((error) => {
    toast(error.message);
    if (box.value) return;
    box.value = text;
    update({ pin });
  });
};

for (const button of byId("yes-or-no").children) {
  button.onclick = () => say(button.value).catch((error) => toast(error.message));
}

// With an object in one hand, there is none to spare for clicking into the box first.
addEventListener("keydown", ({ key, ctrlKey, metaKey, altKey, target }) => {
  const isLetter = /^\p{L}$/u.test(key) && !ctrlKey && !metaKey && !altKey;
  if (isLetter && state.view === "teach" && !target.closest("input, dialog")) box.focus();
});
