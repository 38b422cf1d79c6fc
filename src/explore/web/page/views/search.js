// Finds a class, a thread, a method, an id or a string's text.
/* global fileHas, views, go, shownColumns, switcher, emptyNotice, PAGE_ROWS, grid, columnsNamed,
   viewAddress, span, classAddress, objectLink, threadLink, LINKS, ownColumn, mainLink, valueText */
"use strict";

/** @param {Row} row of --search */
function foundLink(row) {
  if (row.kind === "thread") return mainLink(threadLink(row.name, row.id)); // names repeat
  const isNamed = ["class", "method"].includes(row.kind);
  return mainLink(isNamed ? LINKS[row.kind](row[row.kind] ?? row.name) : objectLink(row));
}

views.set("search", (visit) => {
  const [text, values] = [visit.get("for"), visit.get("values")];
  visit.setHeading(text ? ["Search for ", span("name", text)] : ["Search"]);
  if (!text)
    return visit.add(
      emptyNotice("Type part of the name of a class, a thread or a method, or an id."),
    );
  const scope = switcher("Where to search", [
    ["Names and ids", visit.addressWith({ values: "" }), !values],
    ["The text of strings too", visit.addressWith({ values: 1 }), Boolean(values)],
  ]);
  /** @param {Answer} answer */
  const columns = (answer) => [
    ownColumn("name", "Found", (row) => [foundLink(row), valueText(row.value)], {
      sort_key: "name",
    }),
    ...shownColumns(columnsNamed(answer, "kind", "retained_bytes", "objects"), answer.rows),
  ];
  const question = { name: "search", flags: { argument: text, values } };
  const empty = values
    ? "Nothing was found."
    : "No name has this. The text of strings was not searched.";
  visit.add(
    grid(visit.signal, {
      id: "found",
      question,
      columns,
      tools: fileHas("histogram") ? [scope] : [],
      empty,
    }),
  );
});

// A name from a sentence, which does not say what it is the name of.
views.set("find", (visit) => {
  const name = visit.get("name");
  const owner = /^([\w$.]*[A-Z][\w$]*)\.[\w$<>]+$/.exec(name)?.[1];
  visit.setHeading([span("name", name)]);
  visit.start({ name: "search", flags: { argument: name, top: PAGE_ROWS } }, ({ rows }) => {
    const row = rows.find((one) => one.kind in LINKS && (one[one.kind] ?? one.name) === name);
    const isStatic = /\.[A-Z][A-Z\d_]*$/.test(name);
    const otherwise = owner
      ? classAddress(owner, isStatic ? "statics" : "")
      : viewAddress("search", { for: name, values: 1 });
    go((row && foundLink(row).getAttribute("href")) ?? otherwise, true);
  });
});
