// How objects stand in tables: what they retain, what is in them, and who refers to them.
/* global element, inert, spell, shortName, breadcrumb, grid, columnsNamed, viewAddress, anchor,
   span, objectAddress, classLink, frameLink, threadLink, objectLink, classOfRow, spaced, counted,
   rootBadge, linked, holderLinks */
/* exported HEAVY_SHARE, DEEPEST_UNASKED, ownColumn, mainLink, valueText, objectParts,
   retainsQuestion, retainsGrid, referrersGrid, fieldsQuestion, asContents, contentsGrid,
   dominatorLabel, dominatorCrumbs, retainedBy, pathsGrid */
"use strict";

/** A row opens by itself while it holds this share of its tree. */
const HEAVY_SHARE = 0.5;
const DEEPEST_UNASKED = 16;

/**
 * @param {string} name
 * @param {string} heading
 * @param {(row: Row) => (Content | null | undefined | false)[]} parts
 * @param {Partial<Column>} [more]
 * @returns {Column}
 */
function ownColumn(name, heading, parts, more) {
  return { name, heading, type: "name", cell: (row) => spaced(...parts(row)), ...more };
}

/**
 * Enter on a row follows this link.
 * @param {HTMLElement} link
 */
function mainLink(link) {
  link.classList.add("main");
  return link;
}

/** @param {string | null | undefined} text */
function valueText(text) {
  if (text === null || text === undefined) return null;
  return Object.assign(span("value", text || '""'), { title: inert(text) });
}

/** @param {Row} row Every row at the top is a root's, and a map's key says more than "[value]". */
function fieldOf({ field, key, objects }) {
  return field === "<root>" || (key && objects === 1) ? "" : (field ?? "");
}

/**
 * An object, or a group of objects of one class, after the field that leads to it.
 * @param {Row} row
 */
function objectParts(row) {
  const isGroup = row.objects > 1;
  return [
    fieldOf(row) && span("field", fieldOf(row)),
    !isGroup && row.key && span("name key", row.key),
    isGroup && span("times", `${spell(row.objects, "count")} ×`),
    isGroup ? classLink(row.class) : row.id && mainLink(objectLink(row)),
    row.thread && element("span", "", '"', threadLink(row.thread, row.root ? "" : row.id), '"'),

    row.field === "<shared>" &&
      row.holder &&
      element("span", "faint", "held by ", ...linked(row.holder)),
    !isGroup &&
      !row.thread &&
      valueText(row.value ?? (row.items ? counted(row.items, "item") : null)),
  ];
}

/** @param {string} at an `open` of --retains */
function retainsQuestion(at) {
  return { name: "retains", flags: { argument: at, values: 1 } };
}

/**
 * @param {AbortSignal} signal
 * @param {string} at
 */
function retainsGrid(signal, at) {
  let whole = 0;
  /** @param {Row} row */
  const zoomLink = (row) =>
    Object.assign(anchor(viewAddress("tree", { at: row.open }), "link on-row", "Zoom in"), {
      title: "Show only what is below this row",
    });
  return grid(signal, {
    id: "tree",
    hint: "Filter this level",
    isTerse: true,
    question: retainsQuestion(at),
    empty:
      at === "heap" ? "No root is known, so there is no tree." : "It retains nothing but itself.",
    columns: (answer) => [
      ownColumn("class", "Object", (row) => [...objectParts(row), row.open && zoomLink(row)], {
        sort_key: "class",
      }),
      ...columnsNamed(answer, "retained_bytes", "percent", "bytes"),
    ],
    adapt(answer) {
      if (answer.question.flags?.argument === at)
        whole = answer.rows.reduce((sum, row) => sum + row.retained_bytes, 0);
      return answer;
    },
    opensItself: (row, place, depth) =>
      place === 0 &&
      depth < DEEPEST_UNASKED &&
      row.objects <= 1 &&
      !row.folded &&
      row.retained_bytes >= HEAVY_SHARE * whole,
  });
}

/**
 * @param {AbortSignal} signal
 * @param {string} id
 */
function referrersGrid(signal, id) {
  /** @param {Row} row */
  const parts = (row) => [
    row.root && rootBadge(row.root),
    ...objectParts({ ...row, field: null, value: null }),
    row.field && span("field", row.field),
    row.frame && frameLink(row.frame),
    row.reachability && row.reachability !== "strong" && span("badge", row.reachability),
    row.strength && row.strength !== "strong" && span("badge", `${row.strength} reference`),
    row.on_path && span("badge holder", "shortest path"),
  ];
  return grid(signal, {
    id: "referrers",
    isTerse: true,
    hint: "Filter this level",
    question: { name: "referrers", flags: { argument: id } },
    empty: "Nothing refers to it.",
    columns: (answer) => [
      ownColumn("class", "Referrer and its field", parts, { sort_key: "class" }),
      ...columnsNamed(answer, "retained_bytes"),
    ],
  });
}

/**
 * @param {AbortSignal} signal
 * @param {string} target an object's id, or a class
 */
function pathsGrid(signal, target) {
  /** A path through no telling field is named by its start. @param {Row} row */
  const holder = (row) => [
    element("span", "", ...holderLinks(row.holder ?? row.path[0] ?? "", row)),
  ];
  /** @param {Answer} answer */
  const columns = (answer) => [
    ownColumn("holder", "Held by", holder, { sort_key: "holder" }),
    ...columnsNamed(answer, "strength", "from_id", "references"),
    ...columnsNamed(answer, "retained_bytes").map((column) => ({ ...column, heading: "Retained" })),
  ];
  return grid(signal, {
    id: "paths",
    question: { name: "paths", flags: { argument: target } },
    columns,
  });
}

/**
 * What opens below a field, an entry or an instance: a collection's entries, or else the fields.
 * @param {Row} row
 * @returns {Question | null}
 */
function contentsBelow({ id, items, class: type, text }) {
  if (!id || type === "java.lang.String" || items === 0) return null;
  const isCollection = items > 0 || type?.endsWith("[]") || /^[\d,]+ items?$/.test(text);
  return isCollection ? { name: "entries", flags: { argument: id } } : fieldsQuestion(id);
}

/** @param {string} object an id, or a class's name */
function fieldsQuestion(object) {
  return { name: "object", flags: { argument: object, data: 1, top: 1 } };
}

/**
 * Gives fields, entries and instances the same keys, so that they can be in one tree.
 * @param {Answer} answer
 * @returns {Answer}
 */
function asContents(answer) {
  if (answer.name !== "object")
    return { ...answer, rows: answer.rows.map((row) => ({ ...row, text: row.value })) };
  // Fields are never cut: what the answer omits is in its other sections.
  const rows = answer.rows.filter(({ section }) => section === "field" || section === "static");
  return { ...answer, rows, omitted: 0, note: null, remark: "It has no fields." };
}

/** @param {Row} row of asContents */
function contentsName(row) {
  if (row.section) return [span("field", row.name)];
  if (row.key_id) {
    const text = row.key?.trim() === "" ? `"${row.key}"` : (row.key ?? row.key_class);
    const link = anchor(objectAddress(row.key_id), "name key", inert(text));
    return [Object.assign(link, { title: inert(`${row.key_class} ${row.key_id}`) })];
  }
  if (row.key) return [span(row.key_class ? "name key" : "faint", row.key)];
  return "position" in row ? [span("field", `[${row.position}]`)] : [mainLink(objectLink(row))];
}

/** @param {Row} row of asContents */
function contentsValue(row) {
  const isNamed = row.section || "position" in row;
  const text = row.text ?? (row.id ? null : row.value);
  if (isNamed && row.class === "java.lang.String" && text !== null) {
    const link = anchor(objectAddress(row.id), "value", `"${inert(text)}"`);
    return [mainLink(Object.assign(link, { title: `${row.class} ${row.id}\n${inert(text)}` }))];
  }
  const isNull = !row.id && (text ?? "null") === "null";
  return [
    isNamed && row.id && mainLink(objectLink(row)),
    isNull ? span("faint", "null") : valueText(text),
  ];
}

/**
 * Fields, entries or instances. Each opens to its own, as in a debugger.
 * @param {AbortSignal} signal
 * @param {Question} question
 * @param {Partial<GridOptions>} [more]
 */
function contentsGrid(signal, question, more) {
  const isFields = question.name === "object";
  /** @param {Answer} answer */
  const columns = (answer) => {
    const isMap = answer.rows.some((row) => row.key_id || row.key);
    const [heading, key] = isFields
      ? ["Field", null]
      : question.name === "instances"
        ? ["Object", "id"]
        : isMap
          ? ["Key", "key"]
          : ["Position", "position"];
    return [
      ownColumn("name", heading, contentsName, { sort_key: key }),
      ownColumn("value", "Value", contentsValue, { type: "text", sort_key: "value" }),
      ...columnsNamed(answer, "retained_bytes"),
    ];
  };
  return grid(signal, {
    id: isFields ? "fields" : question.name,
    question,
    columns,
    adapt: asContents,
    below: contentsBelow,
    isPlain: isFields,
    isTerse: true,
    ...more,
  });
}

/** @param {Row} row of --retains or --retained-by */
function dominatorLabel(row) {
  const times = row.objects > 1 ? `${spell(row.objects, "count")} × ` : "";
  const field = ["", "[]", "<shared>"].includes(fieldOf(row)) ? "" : `${row.field} `;
  return inert(`${field}${times}${classOfRow(row)}${row.thread ? ` "${row.thread}"` : ""}`);
}

/**
 * @param {Row[]} rows of --retained-by
 * @param {(row: Row) => string} addressOfRow
 */
function dominatorCrumbs(rows, addressOfRow) {
  /** @param {Row} row */
  const crumb = (row) => {
    const label = dominatorLabel(row);
    const text = shortName(/** @type {TreeNode} */ ({ name: label }));
    return Object.assign(anchor(addressOfRow(row), "", text), { title: label });
  };
  return breadcrumb([
    anchor(viewAddress("tree"), "", "Heap"),
    ...rows.filter((row) => !row.folded || row === rows.at(-1)).map(crumb),
  ]);
}

/** @param {string} at an id, or an `open` of --retains */
function retainedBy(at) {
  return { name: "retained-by", flags: { argument: at, top: "0" } };
}
