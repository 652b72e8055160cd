// Memory's health: the lessons that look misnamed and the pairs that it confuses, worst first.

import { download } from "../shell/api.js";
import { cutout } from "../shell/cutouts.js";
import { byId, counted, element, setList, setText } from "../shell/dom.js";
import { state, watch } from "../shell/state.js";
import { move } from "./edits.js";

const TITLES = {
  misnamed: "A lesson looks misnamed",
  duplicate: "Taught under two names",
  stray_view: "A view looks misplaced",
  twins: "These look the same",
  alike: "These look much alike",
  twins_by_size: "These differ only in size",
};
let running = null;

const side = (object, name, view) => element("a", { href: `#objects/${object}` }, cutout(view), element("bdi", {}, name));

function card({ problem, sentence, object, name, lesson, view, other, other_name, other_view }) {
  const path = problem === "stray_view" ? `/api/views/${view}` : `/api/lessons/${lesson}`;
  const button = (label, onclick) => element("button", { className: "small", onclick }, label);
  const advice = problem.startsWith("twins")
    ? element("p", { className: "note" }, "If they are one object, open either and give it the other’s name. If not, teach the sides on which they differ.")
    : element("div", { className: "row changes" }, button(`Move to “${other_name}”`, () => move(path, view, other_name)), button("Move elsewhere…", () => move(path, view)));
  const pair = element("div", { className: "pair" }, side(object, name, view), side(other, other_name, other_view));
  return element("li", { className: "card" }, element("h2", {}, TITLES[problem]), element("p", { className: "quiet" }, sentence), pair, advice);
}

watch(["view", "connected", "edits"], async () => {
  running?.abort();
  if (state.view !== "check" || !state.connected) return;
  const { signal } = (running = new AbortController());
  const summary = byId("check-summary");
  setText(summary, "Checking each lesson…");
  byId("healthy").hidden = true;
  try {
    const findings = await (await download("/api/check", signal)).json();
    setList(byId("findings"), findings, card);
    setText(summary, findings.length ? `${counted(findings.length, "finding")}, worst first` : "");
    byId("healthy").hidden = findings.length > 0;
  } catch (error) {
    if (!signal.aborted) setText(summary, error.message);
  }
});
