// Backup and restore, with the zip of `showtell export` and `showtell import`.

import { download, upload } from "../shell/api.js";
import { byId, counted, saveFile } from "../shell/dom.js";
import { agrees } from "../shell/notices.js";
import { refreshKnowledge } from "../shell/sync.js";
import { showReport } from "./report.js";

byId("back-up").onclick = () =>
  showReport("Making a backup…", async (signal) => {
    const response = await download("/api/backup", signal);
    const name = `showtell-${new Date().toISOString().slice(0, 10)}.zip`;
    saveFile(await response.blob(), name);
    const lost = Number(response.headers.get("Showtell-Left-Out"));
    const damage = `Left out because of damage: ${lost}. “showtell export” names the parts.`;
    return ["The backup is ready", [{ title: name, text: lost ? damage : "It is among your downloads.", failed: lost > 0 }]];
  });

byId("restore").onclick = () => byId("chosen-backup").click();
byId("chosen-backup").onchange = async ({ target }) => {
  const [file] = target.files;
  target.value = "";
  const text = "Its lessons are added to those that are here, and objects with the same name become one. This cannot be undone.";
  if (!(await agrees({ title: `Restore ${file.name}?`, text, action: "Restore" }))) return;
  await showReport("Restoring…", async (signal) => {
    const { lessons, views, notes } = await (await upload("/api/backup", file, signal)).json();
    const added = `Added ${counted(lessons, "lesson")} with ${counted(views, "view")}.`;
    return ["Restored", [{ title: file.name, text: lessons ? added : "It holds no lesson that is not here already.", lines: notes }]];
  });
  refreshKnowledge();
};
