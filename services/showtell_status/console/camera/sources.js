// What a tab can give a station in place of a camera of the station's own.
//
// A source has a `label`, `start()` and `stop()`. It may have `mirrored`, `setPaused(paused)` and
// `surface`, the element whose pictures are sent. Opening one throws a sentence for the user.

import { openWebcam } from "../client/webcam.js";
import { byId, counted } from "../shell/dom.js";

export { INSECURE } from "../client/webcam.js";

const PICTURE_MS = 2000;
const PICTURE_SIDE = 960;
const MOST_PICTURES = 200;

const video = byId("video");
const canvas = byId("picture");

export const openSimulator = () => ({ label: "The simulator", start() {}, stop() {} });

export async function listCameras() {
  const devices = (await navigator.mediaDevices?.enumerateDevices()) ?? [];
  return devices.filter((device) => device.kind === "videoinput" && device.label);
}

export async function openCamera(deviceId, onlost) {
  const stream = await openWebcam(deviceId);
  const [track] = stream.getVideoTracks();
  track.onended = onlost;
  return {
    label: "Your camera",
    surface: video,
    mirrored: track.getSettings().facingMode !== "environment",
    start() {
      video.srcObject = stream;
      play();
    },
    stop() {
      track.stop();
      if (video.srcObject === stream) video.srcObject = null;
    },
  };
}

export function openFiles(files) {
  const film = files.find((file) => file.type.startsWith("video/"));
  if (film && files.length > 1) throw new Error("Choose either one video or some pictures.");
  if (files.length > MOST_PICTURES) throw new Error(`Choose at most ${MOST_PICTURES} pictures.`);
  return film ? openVideo(film) : openPictures(files);
}

async function openVideo(file) {
  const address = URL.createObjectURL(file);
  const trial = Object.assign(document.createElement("video"), { muted: true, src: address });
  await new Promise((resolve) => (trial.onloadedmetadata = trial.onerror = resolve));
  if (!trial.videoWidth) {
    URL.revokeObjectURL(address);
    throw new Error(`This browser cannot play ${file.name}. The command “showtell teach” may.`);
  }
  return {
    label: file.name,
    surface: video,
    start() {
      video.src = address;
      play();
    },
    setPaused: (paused) => (paused ? video.pause() : play()),
    stop() {
      if (video.src === address) {
        video.removeAttribute("src");
        video.load();
      }
      URL.revokeObjectURL(address);
    },
  };
}

async function openPictures(files) {
  const pictures = [];
  const inOrder = files.toSorted((a, b) => a.name.localeCompare(b.name, "en", { numeric: true }));
  for (const file of inOrder) pictures.push(await readPicture(file));
  let index = 0;
  let timer;
  const show = () => paint(canvas, pictures[index++ % pictures.length]);
  const setPaused = (paused) => {
    clearInterval(timer);
    if (!paused) timer = setInterval(show, PICTURE_MS);
  };
  return {
    label: files.length > 1 ? counted(files.length, "picture") : files[0].name,
    surface: canvas,
    start() {
      show();
      setPaused(false);
    },
    setPaused: files.length > 1 ? setPaused : null,
    stop() {
      setPaused(true);
      for (const picture of pictures) picture.close();
    },
  };
}

async function readPicture(file) {
  const whole = await createImageBitmap(file).catch(() => {
    throw new Error(`${file.name} is no picture or video that this browser can read.`);
  });
  const scale = Math.min(1, PICTURE_SIDE / Math.max(whole.width, whole.height));
  const options = { resizeWidth: Math.ceil(whole.width * scale), resizeQuality: "high" };
  return createImageBitmap(whole, options).finally(() => whole.close());
}

export function paint(target, picture) {
  Object.assign(target, { width: picture.width, height: picture.height });
  target.getContext("2d").drawImage(picture, 0, 0);
}

// The promise fails when the source is changed before it has begun, which is no fault.
const play = () => video.play().catch(() => {});
