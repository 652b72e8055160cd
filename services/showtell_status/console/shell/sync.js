// Keeps the state in step with the system, and goes on trying while that is away.

import { call, Line } from "./api.js";
import { pause } from "./dom.js";
import { askForToken } from "./login.js";
import { state, update, watch } from "./state.js";

const POLL_MS = 1500;
const chosen = new URLSearchParams(location.search).get("station");
let refreshes = 0;
let shown = 0;

/** `conversation` has `clear()`, `add(sentence)` and `forget(event)`. */
export async function stayInSync(conversation) {
  let events = null;
  watch(["view", "opened"], refreshKnowledge);
  for (;;) {
    try {
      if (!state.connected) update({ readOnly: (await call("/api/access")).read_only });
      const [status, stations] = await Promise.all([call("/status"), call("/api/stations")]);
      const name = state.station?.name ?? chosen;
      const station = (name ? stations.find((each) => each.name === name) : likeliest(stations)) ?? state.station;
      update({ connected: true, status, stations, station, missingStation: station ? null : chosen });
      if (station) events ??= listen(conversation);
      refreshKnowledge();
    } catch (error) {
      update({ connected: false });
      if (error.status === 401) {
        await askForToken("That token is not this system's.");
        continue;
      }
    }
    await pause(POLL_MS);
  }
}

/** A tab stays at its station, so one that is down is not chosen unasked. */
function likeliest(stations) {
  const online = stations.filter((each) => each.online);
  return online.find((each) => each.name === "main") ?? online[0];
}

function listen(conversation) {
  return new Line("/api/events", {
    query: { history: true, types: "percept,speaking,heard,say,forgotten" },
    onopen: conversation.clear,
    onclose: () => update({ percepts: {}, percept: null }),
    onmessage(text) {
      const event = JSON.parse(text);
      const isHere = event.station === state.station.name;
      if (event.type === "percept") {
        const percepts = { ...state.percepts, [event.station]: event };
        update({ percepts, percept: isHere ? event : state.percept });
      } else if (event.type === "forgotten") {
        conversation.forget(event);
      } else if (isHere) {
        conversation.add(event);
        if (event.type === "say" && event.reply_to && !event.earlier) refreshKnowledge();
      }
    },
  });
}

/** Objects and lessons are only asked for while they are on screen. */
export async function refreshKnowledge() {
  const services = state.status?.services ?? [];
  if (!services.some((each) => each.service === "memory" && each.state !== "gone")) return;
  const paths = { memory: "memory" };
  if (state.view === "objects") Object.assign(paths, { objects: "objects", lessons: "lessons" });
  if (state.view === "teach" && state.station) paths.lastStep = `undo?station=${state.station.name}`;
  const names = Object.keys(paths);
  const number = ++refreshes;
  // A failure shows in the header and in the System view, and the next poll tries again.
  const answers = await Promise.all(names.map((name) => call(`/api/${paths[name]}`))).catch(() => null);
  if (!answers || number < shown) return;
  shown = number;
  update(Object.fromEntries(names.map((name, index) => [name, answers[index]])));
}
