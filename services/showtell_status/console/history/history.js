// The History view: what the stations have seen, newest first.

import { call, download } from "../shell/api.js";
import { cutout } from "../shell/cutouts.js";
import { byId, duration, element, percent, saveFile, setList, setText } from "../shell/dom.js";
import { agrees, askName, offerNames, toast } from "../shell/notices.js";
import { state, watch } from "../shell/state.js";
import { edit } from "../objects/edits.js";

const PAGE = 50;
const REFRESH_MS = 4000;
/** Without this mark, some spreadsheets misread letters outside ASCII. */
const BYTE_ORDER_MARK = "\ufeff";
const filters = byId("history-filters");
const list = byId("past");
let limit = PAGE;
let latest = 0;

const chosen = () => Object.fromEntries([...new FormData(filters)].filter(([, value]) => value.trim()));
const address = (more) => `/api/history?${new URLSearchParams({ ...chosen(), ...more })}`;

async function teach({ id, picture }) {
  const name = await askName("This showing becomes a lesson.", { view: picture });
  if (name) await edit((change) => `Learned “${change.name}”.`, `/api/history/${id}/teach`, "POST", { name });
}

function row(past) {
  const title = past.name ? element("a", { href: `#objects/${past.object}` }, element("bdi", {}, past.name)) : "Unknown";
  const words = element("div", {}, element("h2", {}, title), element("p", { className: "quiet" }), element("p", { className: "quiet" }));
  const button = element("button", { className: "small changes", onclick: () => teach(past) }, past.name ? "Change" : "Name");
  button.hidden = !past.picture && !past.lesson;
  return element("li", { className: past.name ? "" : "unknown" }, cutout(past.picture), words, button);
}

function answer({ name, confidence, guesses, lesson }) {
  if (lesson) return "Taught";
  if (name) return confidence === null ? "" : `${percent(confidence)}% sure`;
  const likely = guesses.filter((guess) => percent(guess.confidence) > 0);
  return likely.map((guess) => `${guess.name} ${percent(guess.confidence)}%`).join(", ");
}

async function refresh() {
  if (state.view !== "history" || !state.connected) return;
  const number = ++latest;
  const found = await call(address({ limit })).catch((error) => toast(error.message));
  if (!found || number !== latest) return;
  setList(list, found, row, ({ id, name, picture, lesson }) => JSON.stringify([id, name, picture, lesson]));
  found.forEach((past, index) => {
    const [first, second] = list.children[index].querySelectorAll("p");
    const when = new Date(1000 * past.start).toLocaleString([], { month: "short", day: "numeric", hour: "numeric", minute: "2-digit" });
    setText(first, answer(past));
    setText(second, [when, duration(Math.max(past.end - past.start, 1)), past.station].join(" · "));
  });
  list.hidden = !found.length;
  byId("no-history").hidden = found.length > 0;
  setText(byId("no-history"), Object.keys(chosen()).length ? "No showing matches." : "The history is empty.");
  byId("more-history").hidden = found.length < limit;
}

watch(["view", "connected", "edits"], refresh);
setInterval(() => document.hidden || refresh(), REFRESH_MS);

watch(["stations"], ({ stations }) => {
  const option = (name) => element("option", { value: name }, name || "All stations");
  setList(filters.elements.station, ["", ...stations.map((each) => each.name)], option);
});

filters.elements.name.onfocus = offerNames;
filters.onsubmit = (event) => event.preventDefault();
filters.oninput = () => {
  limit = PAGE;
  refresh();
};

byId("more-history").onclick = () => {
  limit += PAGE;
  refresh();
};

byId("history-csv").onclick = async () => {
  try {
    const table = await (await download(address({ format: "csv" }))).blob();
    saveFile(new Blob([BYTE_ORDER_MARK, table], { type: "text/csv" }), "showtell-history.csv");
  } catch (error) {
    toast(error.message);
  }
};

byId("clear-history").onclick = async () => {
  const text = "This erases every past showing, and where each object was last seen. Lessons stay. It cannot be undone.";
  if (await agrees({ title: "Clear the history?", text, action: "Clear" })) {
    await edit(() => "Cleared the history.", "/api/history", "DELETE");
  }
};
