// The frame of the page: its views, its theme and the system's health.

import "./camera/objects.js";
import "./camera/stage.js";
import "./history/history.js";
import "./history/review.js";
import "./objects/backup.js";
import "./objects/check.js";
import "./objects/details.js";
import "./objects/dropping.js";
import "./objects/gallery.js";
import "./sound/microphone.js";
import "./system/memories.js";
import "./system/system.js";
import "./teach/answer.js";
import "./teach/composer.js";
import "./teach/guesses.js";
import "./teach/kit.js";
import "./teach/screen.js";
import "./teach/strictness.js";
import "./teach/suggestion.js";
import "./teach/undo.js";
import * as conversation from "./teach/conversation.js";
import { byId, element, setList, setText } from "./shell/dom.js";
import { logIn } from "./shell/login.js";
import { state, update, watch } from "./shell/state.js";
import { stayInSync } from "./shell/sync.js";

const THEME = "showtell.theme";
const root = document.documentElement;
const views = [...document.querySelectorAll(".view")];

function route(event) {
  const [name, id] = location.hash.slice(1).split("/");
  const view = views.find((each) => each.id === name) ?? views[0];
  for (const each of views) each.hidden = each !== view;
  for (const link of document.querySelectorAll(".top nav a")) {
    link.ariaCurrent = link.hash === `#${view.dataset.under ?? view.id}` ? "page" : null;
  }
  const heading = view.querySelector("h1");
  document.title = `${heading.textContent} · showtell`;
  if (event && view.id !== state.view) {
    heading.focus();
    scrollTo(0, 0);
  }
  update({ view: view.id, opened: view.id === "objects" && id ? Number(id) : null });
}

watch(["connected", "status"], ({ connected, status }) => {
  const health = byId("health");
  health.dataset.state = !connected ? "gone" : status.ready ? "ok" : "problem";
  setText(health, !connected ? "Reconnecting…" : status.ready ? "Ready" : "Not ready");
});

watch(["readOnly"], ({ readOnly }) => document.body.classList.toggle("read-only", readOnly));

watch(["missingStation"], ({ missingStation }) => document.body.classList.toggle("no-station", Boolean(missingStation)));

watch(["stations"], ({ stations, station }) => {
  const link = (name) =>
    element(
      "a",
      { className: "button small", href: `?station=${name}`, ariaCurrent: name === station?.name },
      name,
    );
  setList(byId("station-links"), stations.map((each) => each.name), link);
  byId("station-links").hidden = stations.length < (station ? 2 : 1);
});

byId("theme").onclick = () => {
  const systems = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  // Switching back hands the choice to the system again.
  const isSystems = [systems, ""].includes(root.style.colorScheme);
  root.style.colorScheme = isSystems ? { dark: "light", light: "dark" }[systems] : "";
  localStorage.setItem(THEME, root.style.colorScheme);
};

root.style.colorScheme = localStorage.getItem(THEME) ?? "";
addEventListener("hashchange", route);
route();
await logIn();
stayInSync(conversation);
