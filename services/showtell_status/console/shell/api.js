// The console's token, and calls and sockets that carry it.

import { withToken } from "../client/connection.js";

export { TAKEN } from "../client/connection.js";

const TOKEN = "showtell.token";

export const token = () => localStorage.getItem(TOKEN);
export const keepToken = (value) => localStorage.setItem(TOKEN, value);
export const { request, call, upload, download, Line } = withToken(token);
