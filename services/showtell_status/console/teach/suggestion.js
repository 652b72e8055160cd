// The word that is offered for an unknown thing, which one tap teaches.

import { call } from "../shell/api.js";
import { byId, element, setList } from "../shell/dom.js";
import { toast } from "../shell/notices.js";
import { stationPath, watch } from "../shell/state.js";

/** Each word and showing gets a new button, so a tap that straddles a change teaches nothing. */
function button(lesson) {
  const onclick = () => call(stationPath("teach"), "POST", lesson).catch((error) => toast(error.message));
  return element("button", { className: "small", onclick }, `Call it “${lesson.name}”`);
}

watch(["percept"], ({ percept }) => {
  const { settled, showing, suggestion } = percept ?? {};
  setList(byId("suggestion"), settled && suggestion ? [{ name: suggestion, showing }] : [], button);
});
