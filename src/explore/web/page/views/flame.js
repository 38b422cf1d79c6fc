// A profile's flame graph and call tree, from the top or from any node down.
/* global Setting, element, searchBox, inert, readNodes, shortName, ask, exactly, withFlags, views,
   go, showTyped, entryBox, switcher, emptyNotice, titled, breadcrumb, LazyDrawing, grid,
   columnsNamed, viewAddress, anchor, span, classLink, methodLink, threadLink, LINKS, HEAVY_SHARE,
   DEEPEST_UNASKED, ownColumn, liveObjectsLink, rangeKeys, scopeKeys, scopeTools, heatPanel, fileHas,
   reportAddress */
/* exported stackNodeLink */
"use strict";

/** @type {Record<string, string>} */
const WEIGHT_TITLES = {
  samples: "Samples",
  running: "Running",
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
function stackNodeLink({ name, kind }) {
  return (kind === "thread" ? threadLink : kind === "class" ? classLink : methodLink)(name);
}

/**
 * The sites at and below a node, which lead on to their live objects.
 * @param {TreeNode} node
 */
function sitesLink({ kind, name, parent }) {
  const method =
    kind === "class" ? parent?.parent && parent.kind !== "thread" && parent.name : name;
  const keys =
    kind === "thread"
      ? { thread: name }
      : { method: method || "", class: kind === "class" ? name : "" };
  return anchor(
    viewAddress("sites", { ...keys, ...rangeKeys() }),
    "link",
    "Sites and live objects",
  );
}

/**
 * @param {Visit} visit
 */
function callTreeQuestion(visit) {
  const { weight, inverted, focus, "by-thread": byThread } = visit.keys;
  const filters = {
    thread: exactly(visit.get("thread")),
    method: visit.get("method"),
    focus: exactly(focus),
  };
  const flags = { argument: visit.get("at") || "all", weight, inverted, "by-thread": byThread };
  return { name: "call-tree", flags: { ...flags, ...filters, ...scopeKeys() } };
}

/**
 * @param {Visit} visit
 * @param {{weights?: string[], hasNative?: boolean}} figure
 */
function flameTools(visit, { weights = [], hasNative = false }) {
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
      weights.map((key) => [
        WEIGHT_TITLES[key] ?? key,
        other({ weight: key, native: "" }),
        key === weight,
      ]),
    ),
    either("Direction", "inverted", "Upright", "Inverted"),
    either("Threads", "by-thread", "Merged", "By thread"),
    entryBox("Thread", visit.get("thread"), (thread) => go(other({ thread })), {
      hint: "any",
      suggestions: names,
    }),
    entryBox("Method", visit.get("method"), (method) => go(other({ method })), { hint: "any" }),
    ...scopeTools(visit, { range: fileHas("timeline"), native: hasNative }),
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
    into: (node) =>
      node.kind === "class" && !figure.inverted ? sitesLink(node).hash : addressAt(opens.get(node)),
    out: trail.length ? addressAt(trail.at(-2)?.open) : undefined,
    top: addressAt(""),
    linksOf: (node) =>
      node.parent || trail.length
        ? [stackNodeLink(node), figure.type === "bytes" ? sitesLink(node) : ""]
        : [span("name", node.name)],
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
    row.traces && row.class && liveObjectsLink({ ...row, trace: row.traces }),
    row.open && anchor(visit.addressWith({ at: row.open }), "link on-row", "Zoom in"),
  ];
  return grid(visit.signal, {
    id: "calls",
    hint: "Filter this level",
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
  const focus = visit.get("focus");
  const whole = anchor(visit.addressWith({ focus: "", at: "" }), "link", "Show the whole profile");
  const lead = [
    visit.get("inverted") ? "What calls " : "What is called by ",
    methodLink(focus),
    whole,
  ];
  const { thread, method } = callTreeQuestion(visit).flags;
  const { native } = scopeKeys();
  const isNarrowed = visit.get("from") || visit.get("until");
  /** @param {string} name @param {string} title */
  const inRange = (name, title) =>
    anchor(reportAddress({ name, flags: { thread, ...scopeKeys() } }), "link", title);
  // It is there without a range too, so that choosing one does not move the heat map.
  const others = fileHas("timeline")
    ? [
        isNarrowed ? "Of a range of time." : "Of the whole recording.",
        fileHas("methods") ? inRange("methods", "Its methods") : "",
        inRange("timeline", "Its timeline"),
      ]
    : [];
  // These stay if the range is refused, so that it can be corrected.
  const rangeTools = isNarrowed ? scopeTools(visit, { range: true, native: false }) : [];
  const tools = element("div", "tools", ...rangeTools);
  visit.setHeading(["Flame graph"], { lead: focus ? lead : others });
  visit.add(tools);
  if (fileHas("timeline"))
    visit.add(heatPanel(visit, visit.get("weight"), { thread, method, native }));
  visit.start(withFlags(callTreeQuestion(visit), { figures: 1, top: 1 }), ({ figures, remark }) => {
    const figure = figures?.find(({ kind }) => kind === "flame");
    tools.replaceWith(flameTools(visit, figure ?? {}));
    if (!figure)
      return visit.add(
        emptyNotice(remark ?? "No stack matches."),
        anchor(viewAddress("flame"), "link", "Show all"),
      );
    zoomableFlame(visit, figure);
    visit.add(titled("Call tree", callTreeGrid(visit)));
  });
});
