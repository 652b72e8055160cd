// What the station has counted, and what is missing from its kit or extra.

import { call } from "../shell/api.js";
import { byId, counted, element, setList, setText } from "../shell/dom.js";
import { toast } from "../shell/notices.js";
import { stationPath, watch } from "../shell/state.js";

const DOUBTS = { searching: "Still counting…", blind: "I can’t see", crowded: "Too many to count" };

const total = (counts) => Object.values(counts).reduce((sum, count) => sum + count, 0);

/** The colour of the dot, and the words beside it. */
function summary({ kit, counts, counting }) {
  if (counting !== "ready") return ["", DOUBTS[counting]];
  if (!kit) return ["none", counted(total(counts), "thing")];
  return kit.complete ? ["ok", "Complete"] : ["gone", `${total(kit.missing)} missing`];
}

/** Each is its kind, what stands before the name, the name, and what follows it. */
function tags({ kit, counts, hidden, unsure }) {
  const listed = (kind, things) => Object.entries(things).map(([name, count]) => [kind, `${count} × `, name, kind && ` ${kind}`]);
  const usual = Object.entries(counts).map(([name, count]) => [name, count - (kit?.extra[name] ?? 0)]);
  return [
    ...listed("missing", kit?.missing ?? {}),
    ...listed("extra", kit?.extra ?? {}),
    ...listed("", Object.fromEntries(usual.filter(([, count]) => count))),
    ...(hidden.length ? [["doubt", `${hidden.length} out of sight`, "", ""]] : []),
    ...Object.entries(unsure).map(([name, count]) => ["doubt", `perhaps ${count} more: `, name, ""]),
  ];
}

const tag = ([className, before, name, after]) => element("li", { className }, before, element("bdi", {}, name), after);

watch(["percept"], ({ percept }) => {
  // One thing that is being shown needs no count.
  const others = percept?.objects.some(({ name, track }) => name && track !== percept.showing);
  byId("kit").hidden = !(percept?.kit || others || total(percept?.counts ?? {}) > 1);
  if (byId("kit").hidden) return;
  const [state, words] = summary(percept);
  byId("kit-state").dataset.state = state;
  setText(byId("kit-state"), words);
  setText(byId("set-kit"), percept.kit ? "Set anew" : "Everything is here");
  byId("end-kit").hidden = !percept.kit;
  setList(byId("kit-things"), tags(percept), tag);
});

const ask = (method) => () => call(stationPath("kit"), method).catch((error) => toast(error.message));
byId("set-kit").onclick = ask("POST");
byId("end-kit").onclick = ask("DELETE");
