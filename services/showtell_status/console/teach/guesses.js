// A bar for each of the best guesses.

import { byId, element, setList, setText } from "../shell/dom.js";
import { watch } from "../shell/state.js";

const list = byId("guesses");
const percent = (confidence) => Math.round(100 * confidence);

function row({ name }) {
  const bar = element("span", { className: "bar", ariaHidden: true });
  return element("li", {}, element("bdi", { title: name }, name), bar, element("span"));
}

watch(["percept"], ({ percept }) => {
  // During a lesson the teacher has given the answer.
  const all = percept?.lesson === null ? percept.guesses : [];
  const guesses = all.filter(({ confidence }) => percent(confidence) > 0);
  setList(list, guesses, row, (guess) => guess.name);
  guesses.forEach(({ name, confidence }, index) => {
    const item = list.children[index];
    item.classList.toggle("chosen", name === percept.name);
    item.style.setProperty("--share", confidence);
    setText(item.lastChild, `${percent(confidence)}%`);
  });
});
