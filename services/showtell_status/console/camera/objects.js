// All objects in the picture. A tap names one, and a drag draws a box around one that was missed.

import { call } from "../shell/api.js";
import { byId, element, setList, setText } from "../shell/dom.js";
import { toast } from "../shell/notices.js";
import { state, stationPath, watch } from "../shell/state.js";
import { beginNaming } from "../teach/composer.js";

/** A shorter drag is a tap. */
const DRAG_PIXELS = 12;
/** The station has this long to outline what is in a drawn box. Another job may be ahead of it. */
const ANSWER_MS = 12_000;
const layer = byId("in-view");
const band = byId("band");
let drag = null;
/** After a box was drawn: the tracks that were there before it. */
let awaited = null;

const percent = (share) => `${100 * share}%`;

function place(node, [x, y, width, height], [across, down] = [1, 1]) {
  Object.assign(node.style, {
    left: percent(x / across),
    top: percent(y / down),
    width: percent(width / across),
    height: percent(height / down),
  });
}

function target({ track }) {
  const onclick = () => beginNaming(track);
  return element("button", { onclick, disabled: state.readOnly }, element("bdi"));
}

watch(["percept", "pin"], ({ percept, pin }) => {
  const { objects = [], frame_size: size, showing } = percept ?? {};
  const others = objects.filter(({ track }) => track !== showing);
  byId("other-outlines").setAttribute("d", others.map(({ outline }) => `M${outline.join(" ")}Z`).join(""));
  // In a fixed order, since a button that is moved in the page loses the focus.
  const listed = objects.toSorted((a, b) => a.track.localeCompare(b.track));
  setList(layer, listed, target, ({ track }) => track);
  listed.forEach(({ track, name, candidates, box }, index) => {
    const button = layer.children[index];
    place(button, box, size);
    button.classList.toggle("chosen", track === pin && track !== showing);
    setText(button.firstChild, name ?? `${candidates.join(" or ")}?`);
    button.firstChild.hidden = !others.length; // the answer below names a single object
    button.ariaLabel = name ? `${name}: give it another name` : "Name this object";
  });
  const drawn = awaited && objects.find(({ track, box }) => !awaited.tracks.includes(track) && isCentredIn(awaited.box, box));
  if (drawn) {
    clearTimeout(awaited.timer);
    awaited = null;
    beginNaming(drawn.track);
  }
});

function isCentredIn([left, top, across, down], [x, y, width, height]) {
  const [right, below] = [x + width / 2 - left, y + height / 2 - top];
  return right > 0 && right < across && below > 0 && below < down;
}

/** As shares of the frame, which is shown mirrored for a front camera. */
function pointOf({ clientX, clientY }) {
  const { left, top, width, height } = layer.getBoundingClientRect();
  const [x, y] = [(clientX - left) / width, (clientY - top) / height].map((share) => Math.min(Math.max(share, 0), 1));
  return [byId("scene").classList.contains("mirrored") ? 1 - x : x, y];
}

function dragged(event) {
  const [[x0, y0], [x1, y1]] = [pointOf(drag), pointOf(event)];
  return [Math.min(x0, x1), Math.min(y0, y1), Math.abs(x1 - x0), Math.abs(y1 - y0)];
}

layer.onpointerdown = (event) => {
  drag = !state.readOnly && state.percept?.frame_size && event.button === 0 ? event : null;
};
layer.onpointermove = (event) => {
  if (!drag || !event.buttons) return;
  if (Math.hypot(event.clientX - drag.clientX, event.clientY - drag.clientY) < DRAG_PIXELS) return;
  layer.setPointerCapture(event.pointerId);
  band.hidden = false;
  place(band, dragged(event));
};
layer.onpointerup = layer.onpointercancel = (event) => {
  const size = state.percept?.frame_size;
  if (drag && size && !band.hidden && event.type === "pointerup") {
    sendBox(dragged(event).map((share, index) => Math.floor(share * size[index % 2])));
  }
  [drag, band.hidden] = [null, true];
};

async function sendBox(box) {
  const giveUp = (message) => {
    clearTimeout(awaited?.timer);
    awaited = null;
    toast(message);
  };
  clearTimeout(awaited?.timer);
  const timer = setTimeout(giveUp, ANSWER_MS, "No object was found in that box.");
  awaited = { box, timer, tracks: state.percept.objects.map(({ track }) => track) };
  await call(stationPath("box"), "POST", { box }).catch((error) => giveUp(error.message));
}
