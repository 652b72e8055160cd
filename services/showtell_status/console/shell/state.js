// What the page knows. Modules change it with `update` and draw it with `watch`.

export const state = {
  view: "teach",
  /** The id of the object whose details are open. */
  opened: null,
  connected: null,
  readOnly: false,
  status: null,
  stations: [],
  /** The entry of `stations` that this tab is at. */
  station: null,
  /** The station that the address asks for, while there is none of that name. */
  missingStation: null,
  percepts: {},
  percept: null,
  /** The showing that the sentence in the text box is about. */
  pin: null,
  /** This tab gives the station its pictures. */
  sending: false,
  /** The browser's voice is saying something. */
  speaking: false,
  listening: false,
  pushed: false,
  objects: null,
  lessons: [],
  memory: null,
  /** Counts the changes that this tab has made to memory. */
  edits: 0,
  /** The action that an undo at this station would reverse. */
  lastStep: null,
};

const watchers = [];

export function watch(keys, draw) {
  watchers.push({ keys, draw });
}

export function update(changes) {
  const changed = Object.keys(changes).filter((key) => state[key] !== changes[key]);
  Object.assign(state, changes);
  for (const { keys, draw } of watchers) {
    if (keys.some((key) => changed.includes(key))) draw(state);
  }
}

export const stationPath = (rest) => `/api/stations/${state.station.name}/${rest}`;

/** The running service of that kind at this tab's station. */
export const serviceHere = (name) =>
  state.status?.services.find(
    (each) => each.service === name && each.station === state.station?.name && each.state !== "gone",
  );
