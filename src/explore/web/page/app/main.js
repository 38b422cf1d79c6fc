// Waits for the import, showing how far it is, and then starts the explorer.
/* global element, flipTheme, inert, ask, served, LostServer, fetchText, listenToKeys,
   buildNavigation, part, resetCaveats, showServerLost, fileName, startRouter, asSentence,
   capitalised */
"use strict";

const POLL_PAUSE = 200;
const RETRY_PAUSE = 2000;

/** @param {number} ms */
function pause(ms) {
  return new Promise((resolve) => setTimeout(resolve, ms));
}

/** @param {{phase: string | null, done: number, total: number}} progress */
function showImport({ phase, done, total }) {
  const bar = /** @type {HTMLProgressElement} */ (part("progress"));
  part("import").hidden = false;
  part("import-title").textContent = `Importing ${fileName(served.file)}`;
  part("phase").textContent =
    capitalised(phase || "starting") + (total ? `: ${Math.floor((100 * done) / total)}%` : "…");
  if (total) bar.value = done / total;
  else bar.removeAttribute("value");
}

async function waitForImport() {
  for (;;) {
    const status = JSON.parse(await fetchText("status"));
    Object.assign(served, { file: status.file, oldFile: status.old_file ?? "" });
    part("file").textContent = document.title = fileName(served.file);
    part("file").title = inert(served.file);
    showServerLost(false);
    if (status.error) throw new Error(status.error);
    if (status.ready) return;
    showImport(status.import);
    await pause(POLL_PAUSE);
  }
}

function keepTheme() {
  const theme = localStorage.getItem("theme");
  if (theme) document.documentElement.dataset.theme = theme;
  part("theme").addEventListener("click", () => localStorage.setItem("theme", flipTheme()));
}

async function startExplorer() {
  try {
    await waitForImport();
    const [about, summary] = await Promise.all([fetchText("about"), ask({ name: "summary" })]);
    const { reports, diff_reports: diffReports } = JSON.parse(about);
    Object.assign(served, { reports, diffReports });
    resetCaveats(summary.warnings);
  } catch (error) {
    const { message } = /** @type {Error} */ (error);
    if (error instanceof LostServer) {
      showServerLost(true);
      setTimeout(startExplorer, RETRY_PAUSE);
    } else {
      const words = element(
        "p",
        "",
        element("b", "", "The file cannot be explored. "),
        asSentence(message),
      );
      part("view").replaceChildren(element("div", "notice failure", words));
    }
    return;
  }
  document.body.classList.remove("starting");
  buildNavigation();
  listenToKeys();
  startRouter();
}

keepTheme();
startExplorer();
