// Calls and sockets that carry a token. They go to the showtell that served this file.

export const ORIGIN = new URL(import.meta.url).origin;
const PATIENCE_MS = 20_000;
export const RECONNECT_MS = 1000;

/** The close code for a second sender at one station. */
export const TAKEN = 4409;

/** `token` is a function that gives the present token. */
export function withToken(token) {
  /** Throws an error whose message is a sentence for the user, with the `status` if there is one. */
  async function send(path, { headers, ...options }) {
    const authorised = { ...headers, Authorization: `Bearer ${token()}` };
    const response = await fetch(ORIGIN + path, { ...options, headers: authorised }).catch(() => {
      throw new Error("showtell does not answer.");
    });
    if (response.ok) return response;
    const { detail } = await response.json().catch(() => ({}));
    const sentence = detail ?? `showtell answered with error ${response.status}.`;
    throw Object.assign(new Error(sentence), { status: response.status });
  }

  const request = (path, method = "GET", body = undefined) =>
    send(path, {
      method,
      headers: { "Content-Type": "application/json" },
      body: JSON.stringify(body),
      signal: AbortSignal.timeout(PATIENCE_MS),
    });

  return {
    request,
    call: async (...parts) => (await request(...parts)).json(),
    // These two take as long as they need, unless `signal` ends them.
    upload: (path, body, signal) => send(path, { method: "POST", body, signal }),
    download: (path, signal) => send(path, { signal }),
    Line: Line.bind(null, token),
  };
}

/** A WebSocket that reopens until it is closed here. Its handlers are silent from then on. */
class Line {
  #socket;
  #retry;

  constructor(token, path, { query = {}, onopen, onmessage, onclose }) {
    const open = () => {
      const search = new URLSearchParams({ ...query, token: token() });
      this.#socket = new WebSocket(`${ORIGIN.replace("http", "ws")}${path}?${search}`);
      this.#socket.onopen = onopen;
      this.#socket.onmessage = (event) => onmessage?.(event.data);
      this.#socket.onclose = (event) => {
        this.#retry = setTimeout(open, RECONNECT_MS);
        onclose?.(event);
      };
    };
    open();
  }

  /** Bytes that have not left yet. */
  get backlog() {
    return this.#socket.bufferedAmount;
  }

  send(data) {
    if (this.#socket.readyState === WebSocket.OPEN) this.#socket.send(data);
  }

  close() {
    clearTimeout(this.#retry);
    const socket = this.#socket;
    socket.onmessage = socket.onclose = null;
    // Browsers report the closing of a socket that is not open yet as an error.
    if (socket.readyState === WebSocket.CONNECTING) socket.onopen = () => socket.close();
    else socket.close();
  }
}
