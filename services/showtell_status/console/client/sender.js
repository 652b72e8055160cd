// Holds a station for a source, and sends the source's pictures as fast as they are taken.

import { ORIGIN, RECONNECT_MS, TAKEN } from "./connection.js";

/** After a break, the system may take this tab's old connection for another tab's for a while. */
const RECLAIM_MS = 12_000;
const ENCODER = new URL("encoder.js", import.meta.url).href;
// A page may start a worker only from its own origin, but that worker may import ours.
const WORKER =
  location.origin === ORIGIN ? ENCODER : URL.createObjectURL(new Blob([`import "${ENCODER}";`], { type: "text/javascript" }));

/** Sends a video or a canvas, or without one plays the simulator. Returns the function that ends it. */
export function send(Line, station, surface, { onheld, ontaken }) {
  let isWanted = false;
  let isHeld = false;
  let lostAt = -Infinity;
  const line = new Line(`/api/stations/${station}/${surface ? "camera" : "simulator"}`, {
    onmessage() {
      isWanted = isHeld = true;
      onheld();
    },
    onclose({ code }) {
      if (isHeld) lostAt = performance.now();
      isWanted = isHeld = false;
      if (code === TAKEN && performance.now() - lostAt > RECLAIM_MS) ontaken();
    },
  });
  if (!surface) return () => line.close();

  let encoder;
  let retry;
  async function onmessage({ data: jpeg }) {
    if (jpeg) return line.send(jpeg);
    if (!isWanted) return;
    isWanted = false;
    // A video has no picture while it starts, or jumps back to its beginning.
    const picture = await createImageBitmap(surface).catch(() => null);
    if (picture) encoder.postMessage(picture, [picture]);
    else isWanted = true;
  }
  // The worker's code is only fetched now, and the system may be away at this very moment.
  function startEncoder() {
    encoder = Object.assign(new Worker(WORKER, { type: "module" }), { onmessage });
    encoder.onerror = () => {
      encoder.terminate();
      retry = setTimeout(startEncoder, RECONNECT_MS);
    };
  }
  startEncoder();
  return () => {
    clearTimeout(retry);
    encoder.onerror = null;
    encoder.terminate();
    line.close();
  };
}
