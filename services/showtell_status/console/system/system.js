// The System view: how the station sees, and every station and service.

import { call } from "../shell/api.js";
import { toast } from "../shell/notices.js";
import { byId, counted, duration, element, setList, setText } from "../shell/dom.js";
import { Preview } from "../camera/preview.js";
import { serviceHere, watch } from "../shell/state.js";

const COLUMNS = 8;
const ORDER = ["hub", "capture", "files", "vision", "memory", "dialogue", "speech", "status"];
const SEES = { nothing: "Nothing is shown", unknown: "Sees an unknown object", offline: "Offline" };

const panels = [...byId("insights").children].map((figure) => {
  const { insight } = figure.dataset;
  const preview = new Preview(figure.querySelector("canvas"), { insight });
  return { insight, preview, absence: figure.querySelector("p") };
});

function whyAbsent(insight, percept) {
  if (!percept || percept.state === "offline") return "No pictures are arriving.";
  if (insight === "depth" && !serviceHere("capture")?.abilities.includes("depth")) {
    return "This camera measures no depth.";
  }
  return insight === "mask" && percept.state === "nothing" ? "Nothing is shown." : "";
}

watch(["view", "station", "percept"], ({ view, station, percept }) => {
  setText(byId("insights-title"), station ? `How station ${station.name} sees` : "No station yet");
  for (const { insight, preview, absence } of panels) {
    preview.want(view === "system" && station !== null);
    setText(absence, whyAbsent(insight, percept));
  }
});

watch(["view", "stations", "percepts"], ({ view, stations, percepts }) => {
  if (view !== "system") return;
  const list = byId("stations");
  setList(list, stations.map((each) => each.name), (name) => {
    const link = element("a", { href: `?station=${name}#system` }, name);
    const onclick = () =>
      call(`/api/stations/${name}`, "DELETE").then(() => toast(`Removed station ${name}.`), (error) => toast(error.message));
    const remove = element("button", { className: "small changes", ariaLabel: `Remove station ${name}`, onclick }, "Remove");
    return element("li", {}, link, element("span"), element("span", { className: "quiet" }), remove);
  });
  stations.forEach(({ name, online, browser, taken }, index) => {
    const [, sees, camera, remove] = list.children[index].children;
    remove.hidden = online;
    const { state = "offline", name: seen, position, hint } = percepts[name] ?? {};
    const distance = position ? ` at ${position[2].toFixed(2)} m` : "";
    setText(sees, (SEES[state] ?? `Sees “${seen}”`) + distance);
    const kind = !browser ? "Its own camera" : taken ? "Fed by a browser" : "Waits for a browser";
    setText(camera, hint ?? kind);
  });
});

function serviceRow() {
  const cells = Array.from({ length: COLUMNS - 2 }, () => element("td"));
  const name = element("th", { scope: "row" }, element("span"), element("small"));
  const health = element("td", {}, element("span", { className: "state" }), element("small"));
  return element("tr", {}, name, health, ...cells);
}

function fillServiceRow(row, report) {
  const [name, health, ...cells] = row.children;
  const facts = Object.entries(report.facts).map(([key, value]) => `${key}: ${value}`);
  setText(name.firstChild, report.station ? `${report.service} · ${report.station}` : report.service);
  setText(name.lastChild, facts.join(", "));
  health.firstChild.dataset.state = report.state;
  setText(health.firstChild, report.state);
  const trouble = [report.problem, report.advice, report.last_error];
  setText(health.lastChild, trouble.filter(Boolean).join(" "));
  const milliseconds = 1000 * report.latency;
  [
    report.rate ? `${report.rate.toFixed(1)} /s` : "–",
    milliseconds ? `${milliseconds.toFixed(milliseconds < 10 ? 1 : 0)} ms` : "–",
    (report.counts.dropped ?? 0).toLocaleString(),
    (report.counts.errors ?? 0).toLocaleString(),
    report.state === "gone" ? "–" : duration(report.uptime),
    [report.host, report.version].filter(Boolean).join(" · "),
  ].forEach((text, index) => setText(cells[index], text));
}

watch(["view", "status", "connected"], ({ view, status, connected, stations }) => {
  if (view !== "system" || !status) return;
  const reports = status.services.toSorted((a, b) => ORDER.indexOf(a.service) - ORDER.indexOf(b.service));
  setList(byId("services"), reports, serviceRow, (report) => report.instance);
  reports.forEach((report, index) => fillServiceRow(byId("services").children[index], report));
  const parts = [counted(stations.length, "station"), counted(reports.length, "service")];
  const summary = [...status.missing, ...status.advice].join(" ") || `${parts.join(", ")}, version ${status.version}`;
  setText(byId("system-summary"), connected ? summary : "showtell does not answer. These figures are old.");
});
