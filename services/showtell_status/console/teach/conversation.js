// What was said at this station, and Yes and No while a question is open.

import { byId, element } from "../shell/dom.js";
import { watch } from "../shell/state.js";
import { speak } from "../sound/voice.js";

const KEPT = 100;
const HEARING_MS = 1200;

const sentences = byId("sentences");
const scroller = byId("scroller");
const buttons = byId("yes-or-no");
/** Spoken sentences that wait for their reply, since one without a reply was only chatter. */
const overheard = new Map();
/** Names that were changed or undone. They may be former names of the next forgotten object. */
const formerNames = new Set();
let hearing;

watch(["memory"], ({ memory }) => (byId("steps").hidden = memory.short_term + memory.long_term > 0));

export function clear() {
  sentences.replaceChildren();
  overheard.clear();
  ask(false);
}

export function add(sentence) {
  clearTimeout(hearing);
  byId("hearing").hidden = sentence.type !== "speaking";
  if (sentence.type === "speaking") {
    hearing = setTimeout(() => (byId("hearing").hidden = true), HEARING_MS);
    return;
  }
  if (sentence.type === "heard") {
    if (sentence.spoken && !sentence.direct) overheard.set(sentence.id, sentence);
    else append(sentence);
    return;
  }
  const cause = overheard.get(sentence.reply_to);
  overheard.delete(sentence.reply_to);
  if (!sentence.text) {
    // Unasked, it tells whether a question is still open.
    if (!sentence.reply_to) ask(sentence.yes_or_no);
    return;
  }
  if (cause) append(cause);
  append(sentence);
  if (sentence.earlier) return;
  ask(sentence.yes_or_no);
  byId("latest").replaceChildren(element("span", {}, sentence.text));
  if (sentence.aloud) speak(sentence.text);
}

/** Each exchange that mentions a forgotten object goes, as it does from the server's history. */
export function forget({ name, action }) {
  formerNames.add(letters(name) || name);
  if (action !== "forget") return;
  const mentions = ({ textContent: text }) => [...formerNames].some((each) => `${letters(text)} ${text}`.includes(each));
  const lines = [...sentences.children];
  const erased = new Set(lines.filter((line) => mentions(line.lastChild)).map((line) => line.dataset.exchange));
  for (const line of lines) if (erased.has(line.dataset.exchange)) line.remove();
  byId("latest").replaceChildren();
  formerNames.clear();
}

const letters = (text) => text.normalize("NFKC").toLowerCase().replace(/[^\p{L}\p{N}]/gu, "");

function append({ type, text, spoken, id, reply_to: replyTo }) {
  const speaker = type === "say" ? "showtell: " : spoken ? "You said: " : "You typed: ";
  const line = element("li", { className: type }, element("span", { className: "unseen" }, speaker));
  line.append(element("bdi", {}, text));
  line.dataset.exchange = id ?? replyTo ?? text;
  line.classList.toggle("spoken", Boolean(spoken));
  // The same offer for each showing of one object would only fill the list.
  if (type === "say" && sentences.lastChild?.textContent === line.textContent) sentences.lastChild.remove();
  sentences.append(line);
  if (sentences.children.length > KEPT) sentences.firstChild.remove();
}

function ask(asked) {
  if (!asked && buttons.contains(document.activeElement)) scroller.focus({ preventScroll: true });
  buttons.hidden = !asked;
}
