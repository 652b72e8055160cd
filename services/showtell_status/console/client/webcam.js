// Opens a camera, or throws a sentence for the user.

const CAMERA_PROBLEMS = {
  NotAllowedError: "The camera was refused. Allow it for this page in the browser's site settings.",
  NotFoundError: "No camera was found.",
  OverconstrainedError: "That camera is gone.",
  NotReadableError: "The camera is in use by another program.",
};
export const INSECURE = "Browsers only allow that on localhost or over HTTPS.";

export async function openWebcam(deviceId) {
  if (!navigator.mediaDevices) throw new Error(`This page cannot use a camera. ${INSECURE}`);
  const wanted = { width: 640, height: 480, deviceId: deviceId && { exact: deviceId } };
  return navigator.mediaDevices.getUserMedia({ video: wanted }).catch((error) => {
    throw new Error(CAMERA_PROBLEMS[error.name] ?? "The camera could not be started.");
  });
}
