// A worker that beats time and makes JPEGs. A hidden tab's own timers and encoders are slowed down.

const RATE = 15;
const SIDE = 640;
const canvas = new OffscreenCanvas(1, 1);
const context = canvas.getContext("2d", { willReadFrequently: true });

setInterval(() => postMessage(null), 1000 / RATE);

onmessage = async ({ data: picture }) => {
  const scale = Math.min(1, SIDE / Math.max(picture.width, picture.height));
  canvas.width = Math.ceil(picture.width * scale);
  canvas.height = Math.ceil(picture.height * scale);
  context.imageSmoothingQuality = "high";
  // What is transparent in a picture would turn black.
  context.fillStyle = "white";
  context.fillRect(0, 0, canvas.width, canvas.height);
  context.drawImage(picture, 0, 0, canvas.width, canvas.height);
  picture.close();
  postMessage(await canvas.convertToBlob({ type: "image/jpeg", quality: 0.85 }));
};
