// The percept: the answer in large letters, its reason, the progress of a lesson, and a hint.

import { drawView } from "../shell/cutouts.js";
import { byId, setTags, setText } from "../shell/dom.js";
import { watch } from "../shell/state.js";

/** The object's longer side, as a share of the frame's, below which it is too far. */
const TINY = 0.12;
const TINY_MS = 1500;
/** A lesson stores only views that differ, so this many stand for enough sides. */
const ENOUGH_VIEWS = 12;
const STILL_MS = 3000;
const REASON_MS = 1000;

let largeAt = 0;
let progress = { key: null, at: 0 };
let reasonAt = -Infinity;
let reasonFor = null;

const anyOf = (names) => new Intl.ListFormat("en-GB", { type: "disjunction" }).format(names);

function twinNote(twins) {
  const alike = twins.filter((twin) => !twin.by_size);
  const names = anyOf((alike.length ? alike : twins).map(({ name }) => `“${name}”`));
  return alike.length ? `I can’t tell it from ${names}. Show me where they differ.` : `Only its size tells it from ${names}.`;
}

/** The mood, the line above the answer, the answer, and the line below it. */
function words(percept) {
  if (!percept || percept.state === "offline") {
    return ["idle", "Offline", "I can’t see", "No pictures are arriving."];
  }
  if (percept.state === "nothing") {
    return ["idle", "Ready", "Show me something", "Hold it up to the camera."];
  }
  const { name, candidates, categories } = percept;
  if (percept.lesson !== null) {
    const about = name ?? categories.join(" ");
    const twins = percept.confused_with;
    if (twins.length) return [...(percept.learning ? ["learning", "Learning"] : ["known", "Learned"]), about, twinNote(twins)];
    if (!percept.learning) return ["known", "Learned", about, ""];
    const isEnough = percept.stored >= ENOUGH_VIEWS;
    const advice = isEnough ? "I have seen enough sides." : "Turn it, so that I see every side.";
    return ["learning", "Learning", about, advice];
  }
  if (!percept.settled) return ["idle", "Looking", "Let me see…", ""];
  if (percept.state === "known") return ["known", "I think this is", name, ""];
  if (candidates.length) return ["unknown", "Not sure", `${anyOf(candidates)}?`, "Which is it?"];
  return ["unknown", "Unknown", "What is this?", "Keep it in view, and tell me its name."];
}

function hint(percept, now) {
  const { box, frame_size: frame, learning, lesson, stored } = percept ?? {};
  if (!box || Math.max(box[2], box[3]) >= TINY * Math.max(...frame)) largeAt = now;
  const key = `${lesson} ${stored}`;
  if (key !== progress.key) progress = { key, at: now };
  if (percept?.hint) return percept.hint;
  if (now - largeAt > TINY_MS) return "Bring it closer to the camera.";
  const isStill = learning && stored < ENOUGH_VIEWS && now - progress.at > STILL_MS;
  return isStill ? "Turn it more: I have seen few sides of it." : "";
}

function drawReason(percept, isShown, now) {
  const reason = byId("reason");
  reason.hidden = !isShown;
  if (!isShown || (reasonFor === percept.object && now - reasonAt < REASON_MS)) return;
  [reasonFor, reasonAt] = [percept.object, now];
  reason.href = `#objects/${percept.object}`;
  drawView(reason.firstElementChild, percept.nearest_view);
}

watch(["percept", "connected"], ({ percept }) => {
  const now = performance.now();
  const [mood, lead, answer, note] = words(percept);
  byId("teach").dataset.mood = mood;
  setText(byId("answer-lead"), lead);
  setText(byId("answer-name"), answer);
  setText(byId("answer-note"), note);
  byId("answer-name").classList.toggle("long", answer.length > 22);
  setTags(byId("answer-categories"), mood === "idle" ? [] : percept.categories);
  setText(byId("hint"), hint(percept, now));

  const isTaught = percept?.lesson != null;
  const [count, noun] = byId("counter").children;
  byId("counter").hidden = !isTaught;
  byId("counter").style.setProperty("--share", Math.min(1, (percept?.stored ?? 0) / ENOUGH_VIEWS));
  byId("counter").classList.toggle("enough", percept?.stored >= ENOUGH_VIEWS && percept.confused_with.every((twin) => twin.by_size));
  setText(count, String(percept?.stored ?? 0));
  setText(noun, percept?.stored === 1 ? " view" : " views");
  drawReason(percept, mood === "known" && !isTaught && percept.nearest_view !== null, now);
});
