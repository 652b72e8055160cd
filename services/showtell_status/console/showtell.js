// showtell for your own web page. docs/guide/web-pages.md describes it.
//
//   import { connect } from "http://127.0.0.1:8000/console/showtell.js";
//   const showtell = await connect({ token });
//   showtell.on("recognized", ({ name }) => console.log(name));
//   document.body.append(await showtell.camera());
//
// Whatever fails throws an error whose message is a sentence for the user.

import { withToken } from "./client/connection.js";
import { send } from "./client/sender.js";
import { openWebcam } from "./client/webcam.js";

const TAKEN = "Another tab or program is this station's camera.";

export async function connect({ token, station = "main" } = {}) {
  token = String(token ?? "").trim();
  const refused = new Error("That token is not this system's. `showtell token` prints it.");
  if (!/^[!-~]+$/.test(token)) throw refused;
  const api = withToken(() => token);
  const [stations, access] = await Promise.all([api.call("/api/stations"), api.call("/api/access")]).catch((error) => {
    throw error.status === 401 ? refused : error;
  });
  const found = stations.find(({ name }) => name === station);
  if (!found) throw new Error(`There is no station “${station}”.`);
  return new Station(api, found, access.read_only);
}

class Station {
  /** The newest percept, or null while showtell does not answer. */
  percept = null;
  #api;
  #name;
  /** Why this page cannot be the camera. */
  #refusal;
  #events;
  #handlers = new EventTarget();
  #surface = null;
  #sentWidth;
  #stopSending = null;

  constructor(api, { name, browser }, readOnly) {
    [this.#api, this.#name] = [api, name];
    if (!browser) this.#refusal = `Station ${name} has a camera of its own.`;
    if (readOnly) this.#refusal = "The read-only token cannot send a camera.";
    this.#events = new api.Line("/api/events", {
      onmessage: (text) => this.#take(JSON.parse(text)),
      onclose: () => this.#note(null),
    });
  }

  /** All that is in view, each with its `track`, `name`, `confidence`, `box` and `outline`. */
  get objects() {
    return this.percept?.objects ?? [];
  }

  /** `type` is "objects", "problem", or that of a message on /api/events. Returns the function that ends it. */
  on(type, handler) {
    const listener = ({ detail }) => handler(detail);
    this.#handlers.addEventListener(type, listener);
    return () => this.#handlers.removeEventListener(type, listener);
  }

  /** Opens the camera and sends it. Gives a video element that plays it. */
  async camera(deviceId) {
    if (this.#refusal) throw new Error(this.#refusal);
    const stream = await openWebcam(deviceId);
    const video = Object.assign(document.createElement("video"), { muted: true, playsInline: true, srcObject: stream });
    await video.play();
    await this.#send(video, () => stream.getTracks().forEach((track) => track.stop()));
    return video;
  }

  /** Sends a video, a canvas or an image, or p5.js's capture. Resolves once the station takes it. */
  async send(source) {
    if (this.#refusal) throw new Error(this.#refusal);
    const surface = source?.elt ?? source;
    if (![HTMLVideoElement, HTMLCanvasElement, HTMLImageElement].some((kind) => surface instanceof kind)) {
      throw new Error("Only a video, a canvas or an image can be sent.");
    }
    await this.#send(surface);
  }

  /** Stops sending, and frees the station. */
  stop() {
    this.#stopSending?.();
    this.#surface = this.#stopSending = null;
  }

  close() {
    this.stop();
    this.#events.close();
    this.#note(null);
  }

  /** Names the object with that `track`, or what was held up in the last percept, as `prompt()` stops the frames. */
  teach(name, track = this.percept?.showing) {
    return this.#api.call(`/api/stations/${this.#name}/teach`, "POST", { name, showing: track });
  }

  /** Gives the reply to a sentence. */
  async say(text) {
    return (await this.#api.call(`/api/stations/${this.#name}/say`, "POST", { text })).reply;
  }

  #send(surface, release) {
    this.stop();
    this.#surface = surface;
    return new Promise((resolve, reject) => {
      const ontaken = () => {
        reject(new Error(TAKEN));
        this.stop();
        this.#emit("problem", TAKEN);
      };
      const end = send(this.#api.Line, this.#name, surface, { onheld: resolve, ontaken });
      this.#stopSending = () => {
        end();
        release?.();
        resolve();
      };
    });
  }

  #take(message) {
    if (message.station && message.station !== this.#name) return;
    // A large picture is sent smaller, so the station's boxes and outlines have to grow again.
    this.#sentWidth = message.frame_size?.[0] ?? this.#sentWidth;
    const width = this.#surface?.videoWidth ?? this.#surface?.naturalWidth ?? this.#surface?.width;
    scale(message, width / this.#sentWidth || 1);
    if (message.type === "percept") this.#note(message);
    this.#emit(message.type, message);
  }

  #note(percept) {
    this.percept = percept;
    this.#emit("objects", this.objects);
  }

  #emit(type, detail) {
    this.#handlers.dispatchEvent(new CustomEvent(type, { detail }));
  }
}

function scale(message, factor) {
  const grown = (numbers) => numbers.map((each) => Math.round(each * factor));
  message.frame_size &&= grown(message.frame_size);
  message.box &&= grown(message.box);
  message.outline &&= message.outline.map(grown);
  for (const each of [...(message.objects ?? []), ...(message.hidden ?? [])]) scale(each, factor);
}
