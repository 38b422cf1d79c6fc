// A profile's flame graph and call tree, from the top or from any node down.
/* global Setting, element, searchBox, inert, readNodes, shortName, exactly, withFlags, ask, views,
   go, showTyped, entryBox, switcher, emptyNotice, titled, breadcrumb, LazyDrawing, grid,
   columnsNamed, viewAddress, anchor, span, classLink, methodLink, threadLink, LINKS, HEAVY_SHARE,
   DEEPEST_UNASKED, ownColumn, liveObjectsLink */
/* exported stackNodeLink */
"use strict";

/** @type {Record<string, string>} */
const WEIGHT_TITLES = {
  samples: "Samples",
  time: "Time",
  live: "Live bytes",
  allocated: "Allocated bytes",
  waits: "Lock waits",
};
const SUGGESTED_THREADS = 200;

/**
 * @param {TreeNode} node
 * @returns {HTMLElement}
 */
function stackNodeLink({ name, kind, parent }, isRootNamed = false) {
  if (!parent && !isRootNamed) return span("name", name);
  return (kind === "thread" ? threadLink : kind === "class" ? classLink : methodLink)(name);
}

/**
 * The question of this view, with its `at` left to the caller.
 * @param {Visit} visit
 */
function callTreeQuestion(visit) {
  const { weight, inverted, "by-thread": byThread } = visit.keys;
  const filters = { thread: exactly(visit.get("thread")), method: visit.get("method") };
  const flags = { argument: visit.get("at") || "all", weight, inverted, "by-thread": byThread };
  return { name: "call-tree", flags: { ...flags, ...filters } };
}

/**
 * @param {Visit} visit
 * @param {string[]} weights those that the file has
 */
function flameTools(visit, weights) {
  /** A path holds only within one tree. @param {Flags} keys */
  const other = (keys) => visit.addressWith({ ...keys, at: "" });
  /** @param {string} label @param {string} key @param {string} off @param {string} on */
  const either = (label, key, off, on) =>
    switcher(label, [
      [off, other({ [key]: "" }), !visit.get(key)],
      [on, other({ [key]: 1 }), Boolean(visit.get(key))],
    ]);
  const weight = visit.get("weight") || weights[0];
  const threads = ask(
    { name: "threads", flags: { data: 1, sort: "samples", top: SUGGESTED_THREADS } },
    visit.signal,
  );
  const names = threads.then(({ rows }) => rows.map(({ name }) => name));
  return element(
    "div",
    "tools",
    switcher(
      "Weight",
      weights.map((key) => [WEIGHT_TITLES[key] ?? key, other({ weight: key }), key === weight]),
    ),
    either("Direction", "inverted", "Upright", "Inverted"),
    either("Threads", "by-thread", "Merged", "By thread"),
    entryBox("Thread", visit.get("thread"), (thread) => go(other({ thread })), names),
    entryBox("Through", visit.get("method"), (method) => go(other({ method }))),
  );
}

/**
 * @param {Visit} visit
 * @param {any} figure
 */
function zoomableFlame(visit, figure) {
  const nodes = readNodes(figure);
  const opens = new Map(nodes.map((node, place) => [node, figure.opens[place]]));
  /** @type {{name: string, open: string}[]} */
  const trail = figure.trail.filter((/** @type {Row} */ step) => step.open !== "all");
  const addressAt = (/** @type {string | undefined} */ at) => visit.addressWith({ at });
  const drawing = new LazyDrawing(figure, nodes[0], {
    into: (node) => opens.get(node) && addressAt(opens.get(node)),
    out: trail.length ? addressAt(trail.at(-2)?.open) : undefined,
    top: addressAt(""),
    linksOf: (node) => [stackNodeLink(node, trail.length > 0)],
  });
  const setting = new Setting("graph", highlight, visit.signal);
  const box = searchBox("Highlight", "Highlight in the graph", (search) =>
    setting.set({ search }, true),
  );
  function highlight() {
    showTyped(box, setting.get("search"));
    drawing.searchFor(setting.get("search"));
    drawing.draw();
    drawing.scrollToFound();
  }
  const crumbs = trail.map(({ name, open }) =>
    anchor(addressAt(open), "", shortName(/** @type {TreeNode} */ ({ name: inert(name) }))),
  );
  const bar = element("div", "bar", breadcrumb([anchor(addressAt(""), "", "All"), ...crumbs]));
  bar.append(element("div", "tools", drawing.found, box));
  visit.add(bar, drawing.frame);
  highlight();
}

/** @param {Visit} visit */
function callTreeGrid(visit) {
  /** @param {Row} row */
  const parts = (row) => [
    LINKS[row.kind]?.(row.name) ?? span("name", row.name),
    row.trace && liveObjectsLink(row),
    row.open && anchor(visit.addressWith({ at: row.open }), "link on-row", "Zoom in"),
  ];
  return grid(visit.signal, {
    id: "calls",
    question: callTreeQuestion(visit),
    columns: (answer) => [
      ownColumn(
        "name",
        visit.get("inverted") ? "Method, and its callers" : "Method, and what it calls",
        parts,
        { sort_key: "name" },
      ),
      ...columnsNamed(answer, "total", "percent", "self"),
    ],
    opensItself: (row, place, depth) =>
      !place && depth < DEEPEST_UNASKED && row.percent >= 100 * HEAVY_SHARE,
  });
}

views.set("flame", (visit) => {
  visit.setHeading(["Flame graph"]);
  visit.start(withFlags(callTreeQuestion(visit), { figures: 1, top: 1 }), ({ figures, remark }) => {
    const figure = figures?.find(({ kind }) => kind === "flame");
    visit.add(flameTools(visit, figure?.weights ?? []));
    if (!figure)
      return visit.add(
        emptyNotice(remark ?? "No stack matches."),
        anchor(viewAddress("flame"), "link", "Show all"),
      );
    zoomableFlame(visit, figure);
    visit.add(titled("Call tree", callTreeGrid(visit)));
  });
});
