// A bar for each of the best guesses. A tap on one says that it is the right answer.

import { byId, element, percent, setList, setText } from "../shell/dom.js";
import { state, stationPath, watch } from "../shell/state.js";
import { edit } from "../objects/edits.js";

const list = byId("guesses");

/** Each name and showing gets a new button, so a tap that straddles a change teaches nothing. */
function row(lesson) {
  const onclick = () => edit((change) => `Learned “${change.name}”.`, stationPath("teach"), "POST", lesson);
  const parts = [element("bdi", {}, lesson.name), element("span", { className: "bar", ariaHidden: true }), element("span")];
  return element("li", {}, element("button", { title: `It is “${lesson.name}”`, disabled: state.readOnly, onclick }, ...parts));
}

watch(["percept"], ({ percept }) => {
  // During a lesson the teacher has given the answer.
  const all = percept?.lesson === null ? percept.guesses : [];
  const guesses = all.filter(({ confidence }) => percent(confidence) > 0);
  if (list.matches(":hover") && matchMedia("(hover: hover)").matches) {
    // They keep their order under the pointer.
    const place = ({ name }) => [...list.querySelectorAll("bdi"), { textContent: name }].findIndex((each) => each.textContent === name);
    guesses.sort((a, b) => place(a) - place(b));
  }
  setList(list, guesses.map(({ name }) => ({ name, showing: percept.showing })), row);
  guesses.forEach(({ name, confidence }, index) => {
    const item = list.children[index];
    item.classList.toggle("chosen", name === percept.name);
    item.style.setProperty("--share", confidence);
    setText(item.firstChild.lastChild, `${percent(confidence)}%`);
  });
});
