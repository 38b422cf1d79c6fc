// One method: who calls it, what it calls and allocates, and which threads are in it.
/* global element, readNodes, ask, fileHas, exactly, withFlags, views, shownColumns, titled, tiles,
   amount, tabs, LazyDrawing, grid, viewAddress, anchor, javaName, classLink, spaced, Panel,
   stackNodeLink, sitesGrid, threadsGrid, reportTab, rangeKeys, scopeKeys, scopeNotice */
"use strict";

/**
 * @param {AbortSignal} signal
 * @param {"callers" | "callees"} report
 * @param {string} method
 */
function neighbours(signal, report, method) {
  const question = { name: report, flags: { argument: exactly(method), ...scopeKeys() } };
  const key = report.slice(0, -1);
  const graph = new Panel(signal);
  graph.load(
    (work) => ask(withFlags(question, { figures: 1, top: 1 }), work),
    ({ figures }) => {
      const figure = figures?.find(({ kind }) => kind === "flame");
      if (!figure) return;
      const drawing = new LazyDrawing(figure, readNodes(figure)[0], {
        into: (node) => stackNodeLink(node).getAttribute("href"),
        linksOf: (node) => [stackNodeLink(node)],
      });
      drawing.frame.querySelector(".legend .plain")?.replaceChildren("Click to go to a method.");
      const address = viewAddress("flame", {
        focus: method,
        inverted: figure.inverted ? 1 : "",
        ...scopeKeys(),
      });
      graph.body.append(drawing.frame, anchor(address, "link", "Zoom and search in this graph"));
      drawing.draw();
    },
  );
  /** @param {Answer} answer */
  const columns = ({ columns: all, rows }) =>
    shownColumns(
      all
        .filter(({ name }) => name !== "method")
        .map((one) => (one.name === key ? { ...one, type: "name" } : one)),
      rows,
    );
  return [
    grid(signal, {
      id: report,
      question,
      columns,
      pageRows: 10,
      isPlain: true,
      isTerse: true,
      empty: "None.",
    }),
    graph.root,
  ];
}

/**
 * @param {Visit} visit
 * @param {Row} row of --methods or --times
 */
function showMethod(visit, row) {
  const name = visit.get("name");
  const only = { method: exactly(name), ...rangeKeys() };
  const owner = /\.so(\.\d|\+|\]|$)/.test(name)
    ? ""
    : name.slice(0, Math.max(name.lastIndexOf("."), 0));
  visit.setHeading([element("span", "name", ...javaName(name))], {
    kind: "Method",
    lead: spaced(
      owner && "Of",
      owner && classLink(owner),
      fileHas("call-tree") &&
        anchor(
          viewAddress("flame", { ...only, ...scopeKeys() }),
          "link",
          "Flame graph of its stacks",
        ),
    ),
    facts: tiles([
      ["Self", amount(row.self_ns, "duration") ?? amount(row.self_percent, "percent")],
      ["Total", amount(row.total_ns, "duration") ?? amount(row.total_percent, "percent")],
      ["Samples", amount(row.total, "count")],
      ["Calls", amount(row.calls, "count")],
    ]),
  });
  /** @param {AbortSignal} signal */
  const calls = (signal) =>
    element(
      "div",
      "halves",
      titled("Called by", ...neighbours(signal, "callers", name)),
      titled("Calls", ...neighbours(signal, "callees", name)),
    );
  visit.add(
    tabs(visit.signal, [
      "method" in row && ["calls", "Callers and callees", calls],
      fileHas("sites") && ["sites", "Allocations under it", (signal) => sitesGrid(signal, only)],
      fileHas("threads") && ["threads", "Threads in it", (signal) => threadsGrid(signal, only)],
      reportTab("monitors", "Waits for monitors", only),
    ]),
  );
}

views.set("method", (visit) => {
  const report = ["times", "methods"].find((name) => fileHas(name));
  const flags = { method: exactly(visit.get("name")), ...scopeKeys() };
  visit.setHeading([element("span", "name", ...javaName(visit.get("name")))], { kind: "Method" });
  visit.add(scopeNotice(visit));
  if (report) visit.start({ name: report, flags }, ({ rows }) => showMethod(visit, rows[0] ?? {}));
  else showMethod(visit, {});
});
