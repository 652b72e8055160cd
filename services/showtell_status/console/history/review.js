// The Review view: unknown and doubtful showings in groups, which one tap names or dismisses.

import { call } from "../shell/api.js";
import { cutout } from "../shell/cutouts.js";
import { byId, counted, element, percent, setList, setText } from "../shell/dom.js";
import { offerNames, toast } from "../shell/notices.js";
import { state, watch } from "../shell/state.js";
import { edit } from "../objects/edits.js";

const LEAST_GUESS = 0.1;
const REFRESH_MS = 4000;
const list = byId("groups");
let latest = 0;

function card({ showings, guesses }) {
  const chosen = new Set(showings.map(({ id }) => id));
  const picture = ({ id, picture, station, start }) => {
    const title = `${new Date(1000 * start).toLocaleString()}, at ${station}`;
    const button = element("button", { ariaPressed: true, ariaLabel: title, title }, cutout(picture));
    button.onclick = () => {
      if (!chosen.has(id)) chosen.add(id);
      else if (chosen.size > 1) chosen.delete(id);
      button.ariaPressed = chosen.has(id);
    };
    return button;
  };
  const send = async (action, report, more) => {
    made.inert = true;
    await edit(report, `/api/review/${action}`, "POST", { showings: [...chosen], ...more });
    made.inert = false;
  };
  const teach = (name) => send("teach", (change) => `Learned “${change.name}” from ${counted(chosen.size, "showing")}.`, { name });
  const guess = ({ name, confidence }) => {
    const parts = [element("bdi", {}, name), element("span", { className: "quiet" }, `${percent(confidence)}%`)];
    return element("button", { type: "button", className: "small", ariaLabel: `It is ${name}`, onclick: () => teach(name) }, ...parts);
  };

  const made = byId("group").content.firstElementChild.cloneNode(true);
  made.querySelector(".pictures").append(...showings.map(picture));
  made.querySelector(".likely").append(...guesses.filter((each) => each.confidence >= LEAST_GUESS).map(guess));
  made.querySelector(".dismiss").onclick = () => send("dismiss", () => `Dismissed ${counted(chosen.size, "showing")}.`);
  const box = made.querySelector("input");
  box.onfocus = offerNames;
  box.form.onsubmit = (event) => {
    event.preventDefault();
    teach(box.value);
  };
  return made;
}

async function refresh() {
  if (state.view !== "review" || !state.connected) return;
  const number = ++latest;
  const review = await call("/api/review").catch((error) => toast(error.message));
  if (!review || number !== latest) return;
  setList(list, review.groups, card, ({ showings, guesses }) => JSON.stringify([showings.map(({ id }) => id), guesses]));
  setText(byId("review-summary"), review.waiting ? `${counted(review.waiting, "showing")} to name. Tap a picture to leave it out of its group.` : "");
  byId("no-review").hidden = review.waiting > 0;
}

watch(["view", "connected", "edits"], refresh);
// Groups that are on screen stay as they are, so that a tap never names what has just arrived.
setInterval(() => document.hidden || list.children.length || refresh(), REFRESH_MS);
