// One object: what is in it, what it retains, who refers to it, and where it came from.
/* global element, ask, views, emptyNotice, titled, tiles, amount, tabs, grid, viewAddress, anchor,
   span, objectAddress, classLink, spaced, counted, valueText, retainsGrid, referrersGrid,
   fieldsQuestion, contentsGrid, dominatorCrumbs, retainedBy, Panel, pathList, stackList,
   pathsGrid */
/* exported allocatingStack */
"use strict";

/**
 * @param {AbortSignal} signal
 * @param {string} id
 */
function firstPath(signal, id) {
  return new Panel(signal).show({ name: "paths", flags: { argument: id, top: 1 } }, (answer) => {
    const [first] = answer.rows;
    if (!first) return [emptyNotice("No root leads to it.")];
    const others = `${counted(answer.omitted, "other path")}`;
    return [
      first.strength === "strong" ? "" : element("p", "note", `This path is ${first.strength}.`),
      pathList(first),
      answer.omitted ? anchor(objectAddress(id, "paths"), "link", others) : "",
    ];
  });
}

/**
 * @param {AbortSignal} signal
 * @param {string} id
 */
function allocatingStack(signal, id) {
  const question = { name: "object", flags: { argument: id, top: 1024 } };
  return new Panel(signal).show(question, ({ rows }) => [
    stackList(rows.filter(({ section }) => section === "allocated").map(({ text }) => text)),
  ]);
}

/**
 * @param {Visit} visit
 * @param {string} id
 */
function addRetainers(visit, id) {
  const panel = new Panel(visit.signal);
  panel.root.classList.add("above");
  visit.root.prepend(panel.root);
  panel.load(
    (signal) => ask(retainedBy(id), signal),
    ({ rows }) => panel.body.append(dominatorCrumbs(rows, (row) => objectAddress(row.id))),
  );
}

/**
 * @param {Row} own the row of the object itself
 * @param {boolean} hasFields
 * @returns {(Tab | false)[]}
 */
function objectTabs({ id, class: type, items, name: reachability }, hasFields) {
  const isLive = reachability !== "unreachable";
  const entries = { name: "entries", flags: { argument: id } };
  const classes = { name: "histogram", flags: { under: id } };
  const entriesTitle = type.endsWith("[]") ? "Elements" : "Entries";
  return [
    items !== null && [
      "entries",
      entriesTitle,
      (signal) => contentsGrid(signal, entries, { empty: "It is empty." }),
    ],
    hasFields && [
      "fields",
      type.startsWith("class ") ? "Statics" : "Fields",
      (signal) => contentsGrid(signal, fieldsQuestion(id)),
    ],
    ["referrers", "Referrers", (signal) => referrersGrid(signal, id)],
    isLive && ["retains", "Retains", (signal) => retainsGrid(signal, id)],
    isLive && [
      "classes",
      "Retained classes",
      (signal) => grid(signal, { id: "classes", question: classes }),
    ],
    isLive && ["paths", "All paths", (signal) => pathsGrid(signal, id)],
  ];
}

/**
 * @param {Visit} visit
 * @param {Answer} answer
 */
function showObject(visit, { rows }) {
  const { signal } = visit;
  const [own] = rows;
  /** @param {string[]} sections */
  const has = (...sections) => rows.some(({ section }) => sections.includes(section));
  const isLive = own.name !== "unreachable";
  // Fields and items are below, so only a text or a number is worth repeating here.
  const isText =
    own.items === null ? !own.text?.startsWith("{") : !/^([\d,]+ items?|the rest)/.test(own.text);
  const isCut = isText && own.text?.endsWith("…") && own.class !== "byte[]";
  const whole = viewAddress("sql", { sql: `SELECT string(${own.id}) AS text` });
  visit.setHeading(spaced(classLink(own.class), span("id", own.id)), {
    lead: spaced(
      own.name !== "strong" && span("badge", own.name),
      isText && valueText(own.text),
      isCut && anchor(whole, "link", "The whole text"),
    ),
    facts: tiles([
      ["Retained", isLive && amount(own.retained_bytes, "bytes")],
      ["Shallow", amount(own.bytes, "bytes")],
      ["Items", amount(own.items, "count")],
    ]),
  });
  if (isLive) addRetainers(visit, own.id);
  const side = element("aside", "", titled("Path from a root", firstPath(signal, own.id)));
  if (has("allocated")) side.append(titled("Allocated at", allocatingStack(signal, own.id)));
  visit.add(element("div", "split", tabs(signal, objectTabs(own, has("field", "static"))), side));
}

views.set("object", (visit) => {
  visit.setHeading([span("name", visit.get("id"))]);
  visit.start(fieldsQuestion(visit.get("id")), (answer) => showObject(visit, answer));
});
