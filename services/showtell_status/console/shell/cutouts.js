// Stored views, drawn with all but the object faded. In place of a view's id, each function also
// takes the address of a picture in the history, which is cut out already.

import { request } from "./api.js";
import { element } from "./dom.js";

const FADED = 0.16;
const KEPT = 400;
const cache = new Map();

async function pixels(address) {
  const response = await request(address);
  const picture = await createImageBitmap(await response.blob());
  const { width, height } = picture;
  const context = new OffscreenCanvas(width, height).getContext("2d", { willReadFrequently: true });
  context.drawImage(picture, 0, 0);
  return context.getImageData(0, 0, width, height);
}

async function cutOut(view) {
  if (view.startsWith("/")) return pixels(view);
  const [picture, mask] = await Promise.all(["picture", "mask"].map((part) => pixels(`/api/views/${view}/${part}`)));
  for (let at = 0; at < picture.data.length; at += 4) {
    picture.data[at + 3] = Math.max(mask.data[at], 255 * FADED);
  }
  return picture;
}

export async function drawView(canvas, id) {
  const view = (canvas.dataset.view = String(id));
  if (!cache.has(view)) cache.set(view, cutOut(view));
  if (cache.size > KEPT) cache.delete(cache.keys().next().value);
  const picture = await cache.get(view).catch(() => void cache.delete(view));
  if (!picture || canvas.dataset.view !== view) return;
  Object.assign(canvas, { width: picture.width, height: picture.height });
  canvas.getContext("2d").putImageData(picture, 0, 0);
}

const nearScreen = new IntersectionObserver((entries) => {
  for (const { target } of entries.filter((entry) => entry.isIntersecting)) {
    nearScreen.unobserve(target);
    drawView(target, target.dataset.view);
  }
});

/** A canvas that fetches its view once it is scrolled to. */
export function cutout(view) {
  const canvas = element("canvas", { className: "cutout", ariaHidden: true });
  if (view != null) {
    canvas.dataset.view = view;
    nearScreen.observe(canvas);
  }
  return canvas;
}
