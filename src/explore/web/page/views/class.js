// One class: its instances, grouped by a value or not, its statics, and who holds them.
/* global element, ask, fileHas, exactly, withFlags, views, go, entryBox, tiles, amount, tabs, grid,
   columnsNamed, viewAddress, anchor, span, javaName, nameLink, idLink, counted, ownColumn,
   valueText, fieldsQuestion, asContents, contentsGrid, sitesGrid, threadsGrid, pathsGrid,
   classesAddress, inert */
"use strict";

/**
 * The fields of its largest instance, as paths to group by.
 * @param {Question} instances
 * @param {AbortSignal} signal
 */
async function fieldsToGroupBy(instances, signal) {
  const { rows } = await ask(withFlags(instances, { top: 1 }), signal);
  const fields = rows[0] ? asContents(await ask(fieldsQuestion(rows[0].id), signal)).rows : [];
  return ["this", ...fields.map(({ name }) => name)];
}

/**
 * @param {Visit} visit
 * @param {AbortSignal} signal
 */
function instancesGrid(visit, signal) {
  const question = {
    name: "instances",
    flags: { argument: visit.get("id") || exactly(visit.get("name")) },
  };
  const path = visit.get("group-by");
  /** @param {string} text */
  const groupBy = (text) => go(visit.addressWith({ "group-by": text }));
  const box = entryBox("Group by", path, groupBy, {
    hint: "field.path, or this",
    suggestions: fieldsToGroupBy(question, signal),
  });
  if (!path) return contentsGrid(signal, question, { tools: [box], empty: "It has no instances." });
  /** @param {Row} row */
  const value = (row) => [valueText(row.value) ?? span("faint", "no such value")];
  return grid(signal, {
    id: "groups",
    question: withFlags(question, { "group-by": path }),
    tools: [box, anchor(visit.addressWith({ "group-by": "" }), "link", "Ungroup")],
    columns: (answer) => [
      ownColumn("value", path, value, { sort_key: "value" }),
      ...columnsNamed(answer, "id").map((column) => ({ ...column, heading: "Largest" })),
      ...columnsNamed(answer, "retained_bytes", "objects"),
    ],
  });
}

/**
 * @param {Row[]} copies
 * @returns {Content[]}
 */
function originOf(copies) {
  if (copies.length > 1)
    return [`${counted(copies.length, "class", "classes")} have this name: see Copies.`];
  const { class_id: id, loader_id: loader, jar } = copies[0] ?? {};
  return [
    ...(id ? ["Its class object is ", idLink(id), ". "] : []),
    ...(loader ? ["Defined by the loader ", idLink(loader)] : []),
    ...(loader && jar ? [", from ", anchor(classesAddress(jar), "name", inert(jar))] : []),
  ];
}

/** @param {string} name */
function copiesQuestion(name) {
  return { name: "classes", flags: { argument: "all", class: exactly(name) } };
}

/**
 * @param {Visit} visit
 * @param {Row[]} copies its rows of --classes: one for each loader that defines it
 */
function showClass(visit, copies) {
  const name = visit.get("name");
  const exact = exactly(name);
  /** @param {string} key */
  const sum = (key) => (copies.length ? copies.reduce((total, row) => total + row[key], 0) : null);
  visit.setHeading([element("span", "name", ...javaName(name))], {
    kind: "Class",
    lead: originOf(copies),
    facts: tiles([
      ["Objects", amount(sum("objects"), "count")],
      ["Shallow", amount(sum("bytes"), "bytes")],
      ["Retained", copies[0]?.retained_bytes !== null && amount(sum("retained_bytes"), "bytes")],
    ]),
  });
  /** @param {string} report @param {Flags} flags */
  const table = (report, flags) => (/** @type {AbortSignal} */ signal) =>
    grid(signal, { id: report, question: { name: report, flags } });
  /** @param {AbortSignal} signal */
  const statics = (signal) =>
    contentsGrid(signal, fieldsQuestion(visit.get("id") || name), {
      empty: "It has no static fields.",
    });
  const hasHeap = fileHas("histogram");
  visit.add(
    tabs(visit.signal, [
      hasHeap && ["instances", "Instances", (signal) => instancesGrid(visit, signal)],
      hasHeap && ["statics", "Statics", statics],
      hasHeap && ["holders", "Who holds them", (signal) => pathsGrid(signal, exact)],
      copies.length > 1 && ["copies", "Copies", (signal) => copiesGrid(signal, name)],
      fileHas("sites") && [
        "sites",
        "Allocation sites",
        (signal) => sitesGrid(signal, { class: exact }),
      ],
      fileHas("methods") && ["methods", "Methods", table("methods", { method: `${name}.*` })],
      fileHas("times") && ["times", "Method times", table("times", { method: `${name}.*` })],
      fileHas("threads") && [
        "threads",
        "Threads in it",
        (signal) => threadsGrid(signal, { class: exact }),
      ],
    ]),
  );
}

/**
 * @param {AbortSignal} signal
 * @param {string} name
 */
function copiesGrid(signal, name) {
  /** @param {Answer} answer */
  const columns = (answer) => [
    ownColumn("class", "Class", (row) => [
      nameLink(viewAddress("class", { name: row.class, id: row.class_id }), row.class),
      row.class_id && idLink(row.class_id),
    ]),
    ...columnsNamed(
      answer,
      "jar",
      "loader_id",
      "bytes",
      "objects",
      "retained_bytes",
      "static_bytes",
    ),
  ];
  return grid(signal, {
    id: "copies",
    question: copiesQuestion(name),
    columns,
  });
}

views.set("class", (visit) => {
  visit.setHeading([element("span", "name", ...javaName(visit.get("name")))], { kind: "Class" });
  if (!fileHas("histogram")) showClass(visit, []);
  else
    visit.start(withFlags(copiesQuestion(visit.get("name")), { top: "0" }), ({ rows }) =>
      showClass(
        visit,
        rows.filter((row) => !visit.get("id") || row.class_id === visit.get("id")),
      ),
    );
});
