// The live picture: where it comes from, and what is offered when there is none.

import { send } from "../client/sender.js";
import { Line } from "../shell/api.js";
import { byId, element, setList, setText } from "../shell/dom.js";
import { carryOutline, keepPreview } from "./outline.js";
import { Preview } from "./preview.js";
import { listCameras, openCamera, openFiles, openSimulator } from "./sources.js";
import { state, update, watch } from "../shell/state.js";

/** Marks a tab whose camera is on, so that it takes its station back when it is reloaded. */
const FILMING = "showtell.filming";
const RELOAD_MS = 5000;
/** For this long the station may still be reported as taken, by this tab itself. */
const RELEASE_MS = 4000;
const ELSEWHERE = "Another tab or program is this station's camera.";

const preview = new Preview(byId("picture"), { numbered: true }, { onjpeg: keepPreview, onpaint: carryOutline });
let source = null;
let stopSending = null;
let attempt = 0;
let releasedAt = -Infinity;
let isPaused = false;
let isUndecided = true;
let wasElsewhere = false;
let message = ["The camera is off", "Choose what to show."];

function stop(title, text) {
  attempt++;
  isUndecided = isPaused = wasElsewhere = false;
  message = [title, text];
  if (state.sending) releasedAt = performance.now();
  stopSending?.();
  source?.stop();
  source = stopSending = null;
  sessionStorage.removeItem(FILMING);
  update({ sending: false });
  draw();
  offerCameras();
}

async function start(open, title = "Starting…", text = "") {
  stop(title, text);
  const own = attempt;
  try {
    const opened = await open();
    if (own !== attempt) return opened.stop();
    source = opened;
  } catch (error) {
    if (own === attempt) stop("Nothing to see yet", error.message);
    return;
  }
  source.start();
  stopSending = send(Line, state.station.name, source.surface, {
    onheld: () => update({ sending: true }),
    ontaken: () => stop("The station is taken", ELSEWHERE),
  });
  if (byId("video").srcObject) sessionStorage.setItem(FILMING, "yes");
  const hadFocus = byId("curtain").contains(document.activeElement);
  draw();
  if (hadFocus) byId("stop").focus();
}

function film(deviceId) {
  const onlost = () => stop("The camera is gone", "It was unplugged, or switched off.");
  const text = "Allow it if the browser asks. Pictures only go to your own showtell.";
  start(() => openCamera(deviceId, onlost), "Starting the camera…", text);
}

async function offerCameras() {
  const found = await listCameras();
  const cameras = found.length > 1 ? found : [{ label: "Use this camera" }];
  setList(byId("cameras"), cameras, ({ label, deviceId }) =>
    element("button", { className: "primary", onclick: () => film(deviceId) }, label),
  );
}

/** The title and text of the curtain, or null while there is a picture. */
function curtain({ connected, station, missingStation, status, percept, readOnly }, isElsewhere) {
  if (source?.surface) return null;
  if (!connected) return ["Connecting…", "This page goes on by itself once showtell answers."];
  if (missingStation) return [`There is no station “${missingStation}”`, "This page shows it as soon as it joins."];
  if (!station) return ["No station yet", status.missing.join(" ")];
  if (station.browser && !source && !isElsewhere) {
    return readOnly ? ["Nothing to see", "No browser is this station's camera."] : message;
  }
  return percept?.state === "offline" ? ["Waiting for pictures…", percept.hint ?? ""] : null;
}

function draw() {
  const { station, view, connected } = state;
  const isElsewhere = station?.taken && !source && performance.now() - releasedAt > RELEASE_MS;
  if (wasElsewhere && !isElsewhere) {
    message = ["The station is free", "The tab that was its camera has gone. Take over here?"];
  }
  wasElsewhere = isElsewhere;
  const words = curtain(state, isElsewhere);
  const isWatching = station && !source?.surface && (!station.browser || isElsewhere || source);
  // A tab that films shows its own picture, and needs the previews only to place the outline.
  preview.paints = !source?.surface;
  preview.want(station && (isWatching || state.sending) && view === "teach");

  byId("curtain").hidden = !words;
  setText(byId("curtain-title"), words?.[0] ?? "");
  setText(byId("curtain-text"), words?.[1] ?? "");
  byId("choices").hidden = !connected || !station?.browser || isWatching;
  const surface = source?.surface ?? byId("picture");
  for (const each of [byId("video"), byId("picture")]) each.hidden = !!words || each !== surface;
  byId("scene").classList.toggle("mirrored", Boolean(source?.mirrored));

  setText(byId("source"), source?.label ?? (isElsewhere ? ELSEWHERE : ""));
  byId("stop").hidden = !source;
  byId("pause").hidden = !source?.setPaused;
  setText(byId("pause"), isPaused ? "Play" : "Pause");
}

watch(["station"], ({ station }) => {
  if (!isUndecided) return;
  if (station.browser && !station.taken && !state.readOnly) film();
  else isUndecided = sessionStorage.getItem(FILMING) !== null && performance.now() < RELOAD_MS;
});
watch(["station", "connected", "status", "percept", "view"], draw);

byId("stop").onclick = () => {
  stop("The camera is off", "Choose what to show.");
  byId("choose-files").focus();
};
byId("pause").onclick = () => {
  source.setPaused((isPaused = !isPaused));
  draw();
};
byId("simulate").onclick = () => start(openSimulator);
byId("choose-files").onclick = () => byId("files").click();
byId("files").onchange = ({ target }) => {
  const files = [...target.files];
  target.value = "";
  if (files.length) start(() => openFiles(files));
};
offerCameras();
