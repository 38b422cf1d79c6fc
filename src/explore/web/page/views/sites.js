// Allocation sites, and the way from one to its live objects and their holders.
/* global element, ask, fileHas, exactly, withFlags, views, shownColumns, titled, PAGE_ROWS, grid,
   columnsNamed, viewAddress, anchor, classLink, objectLink, LINKS, spaced, ownColumn, mainLink,
   allocatingStack, rangeKeys, scopeNotice */
/* exported liveObjectsLink, sitesGrid */
"use strict";

/** @param {Row} row with `trace` and `class` */
function liveObjectsLink({ trace, class: type }) {
  const address = viewAddress("site", { trace, class: type });
  return fileHas("allocated-at") && mainLink(anchor(address, "link", "Live objects"));
}

/**
 * @param {AbortSignal} signal
 * @param {Flags} [flags]
 */
function sitesGrid(signal, flags) {
  /** @param {Row} row */
  const parts = (row) => [classLink(row.class), row.live_objects > 0 && liveObjectsLink(row)];
  return grid(signal, {
    id: "sites",
    question: { name: "sites", flags },
    columns: ({ columns, rows }) => [
      ownColumn("class", "Class, and where it was allocated", parts, { sort_key: "class" }),
      ...shownColumns(
        columns.filter(({ name }) => !["class", "method", "trace"].includes(name)),
        rows,
      ),
    ],
  });
}

views.set("sites", (visit) => {
  visit.setHeading(["Allocation sites"], {
    lead: spaced(
      "What each stack allocated, and how much of it is still alive.",
      anchor(viewAddress("flame", { weight: "allocated", ...rangeKeys() }), "link", "Flame graph"),
    ),
  });
  const keys = ["class", "method", "thread"];
  const flags = Object.fromEntries(keys.map((key) => [key, exactly(visit.get(key))]));
  const names = keys
    .filter((key) => visit.get(key))
    .map((key) => element("span", "", `${key} `, LINKS[key](visit.get(key))));
  if (names.length)
    visit.add(
      element(
        "div",
        "tools",
        "Only those of",
        ...names,
        anchor(viewAddress("sites"), "link", "Show all"),
      ),
    );
  visit.add(scopeNotice(visit), sitesGrid(visit.signal, { ...flags, ...rangeKeys() }));
});

views.set("site", (visit) => {
  const { signal } = visit;
  const flags = { argument: visit.get("trace"), class: exactly(visit.get("class")) };
  const question = { name: "allocated-at", flags };
  const side = element("aside");
  /** @param {Answer} answer */
  const columns = (answer) => [
    ownColumn("class", "Object", (row) => [objectLink(row)]),
    ...columnsNamed(answer, "holder").map((column) => ({
      ...column,
      type: "text",
      heading: "Held by",
    })),
    ...columnsNamed(answer, "retained_bytes"),
  ];
  visit.setHeading([classLink(visit.get("class"))], { kind: "Live objects of an allocation site" });
  visit.add(element("div", "split", grid(signal, { id: "objects", question, columns }), side));
  ask(withFlags(question, { top: PAGE_ROWS }), signal).then(
    ({ rows }) =>
      rows[0] && side.append(titled("Allocated at", allocatingStack(signal, rows[0].id))),
    () => {}, // The table says what went wrong.
  );
});
