// The SQL console, with the schema beside it.
/* global element, button, searchBox, matcher, inert, fileHas, fetchText, views, go, titled, grid,
   viewAddress, anchor, span, objectAddress, LINKS, Panel, folded */
"use strict";

const HEAP_EXAMPLES = [
  [
    "The largest objects",
    "SELECT id, class_name(id) AS class, retained_bytes\nFROM object ORDER BY retained_bytes DESC LIMIT 100",
  ],
  [
    "The largest maps",
    "SELECT id, class_name(id) AS class, length_of(id) AS size, retained_bytes\nFROM instances('java.util.AbstractMap') ORDER BY size DESC LIMIT 100",
  ],
  [
    "Duplicated strings",
    "SELECT string(id) AS text, count(*) AS copies, sum(retained_bytes) AS bytes, min(id) AS id\nFROM instances('java.lang.String')\nGROUP BY text HAVING copies > 1 ORDER BY copies DESC LIMIT 100",
  ],
  [
    "The largest statics",
    "SELECT class.name AS class, s.name AS field, object.id, object.retained_bytes\nFROM class, statics(class.id) s JOIN object ON object.id = s.value\nWHERE s.type = 'object' AND object.dominator_id = class.id\nORDER BY object.retained_bytes DESC LIMIT 100",
  ],
  [
    "System properties",
    "SELECT string(e.key) AS name, string(e.value) AS value\nFROM statics('java.lang.System') s, entries(s.value) e\nWHERE s.name = 'props' ORDER BY name",
  ],
];
const PROFILE_EXAMPLES = [
  [
    "The hottest lines",
    "SELECT text AS frame, sum(samples) AS samples\nFROM sample_stack WHERE depth = 0\nGROUP BY text ORDER BY samples DESC LIMIT 100",
  ],
];
/** The schema's names for an object's id. */
const ID_COLUMN = /^(@?id|(from|to|class|super|loader|dominator|object)_id)$/;
const LEAST_ADDRESS = 2n ** 24n;

/**
 * SQL has no type for an id, and a reference field can have any name. So a column counts as ids by
 * its name, or if all its values are hexadecimal, or are large and aligned as addresses are.
 * @param {string} name
 * @param {unknown[]} values
 */
function holdsIds(name, values) {
  const texts = values.filter((value) => value !== null && value !== 0).map(String);
  if (texts.every((text) => /^0x[\da-f]+$/i.test(text))) return true;
  if (!texts.every((text) => /^\d+$/.test(text))) return false;
  const areAddresses = texts.every(
    (text) => BigInt(text) >= LEAST_ADDRESS && BigInt(text) % 8n === 0n,
  );
  return (
    ID_COLUMN.test(name) || (areAddresses && !/bytes|size|count|sum|total|_[nm]s\b/i.test(name))
  );
}

/**
 * @param {Column} column
 * @param {Row[]} rows
 * @returns {Column}
 */
function queryColumn(column, rows) {
  const { name, names } = column;
  const areIds = holdsIds(
    name,
    rows.map((row) => row[name]),
  );
  /** @param {Row} row */
  const cell = ({ [name]: value }) => {
    if (value === null) return [span("faint", "NULL")];
    if (areIds && value) {
      const id = `0x${BigInt(value).toString(16)}`;
      const isSure = ID_COLUMN.test(name) && BigInt(value) >= LEAST_ADDRESS;
      return [anchor(objectAddress(id), "id", isSure ? id : String(value))];
    }
    return [
      names && typeof value === "string"
        ? LINKS[names](value)
        : String(value).split("\n").map(inert).join("\n"),
    ];
  };
  return { ...column, heading: name, cell };
}

/**
 * @param {Row[]} rows of api/schema
 * @param {(name: string) => void} insert
 */
function schemaList(rows, insert) {
  /** @type {Map<string, Row[]>} */
  const tables = new Map();
  for (const row of rows) tables.set(row.table, [...(tables.get(row.table) ?? []), row]);
  /** @param {Row} row */
  const entry = ({ table, column, meaning }) =>
    element(
      "li",
      "",
      button("link name", column ?? table, () => insert(column ?? table)),
      " ",
      meaning ?? "",
    );
  const list = element("div", "schema");
  /** @param {string} search */
  const show = (search) => {
    const matches = matcher(search);
    const found = [...tables].filter(([, parts]) =>
      parts.some((row) => matches(Object.values(row).join(" "))),
    );
    const isOpen = Boolean(search) && found.length < 6;
    list.replaceChildren(
      ...found.map(([table, parts]) =>
        folded(table, () => element("ul", "", ...parts.map(entry)), isOpen),
      ),
    );
  };
  show("");
  return [searchBox("Find a table or column", "Find in the schema", show), list];
}

/** What was typed and not run outlasts a look at another view. */
let sqlDraft = "";

views.set("sql", (visit) => {
  const { signal } = visit;
  const sql = visit.get("sql");
  const editor = element("textarea");
  Object.assign(editor, {
    name: "sql",
    value: sql || sqlDraft,
    spellcheck: false,
    ariaLabel: "SQL",
    rows: 6,
  });
  editor.placeholder = 'SELECT * FROM "java.util.ArrayList" LIMIT 10';
  const run = () => go(visit.addressWith({ sql: editor.value.trim() }));
  editor.addEventListener("input", () => (sqlDraft = editor.value));
  editor.addEventListener(
    "keydown",
    ({ key, ctrlKey, metaKey }) => key === "Enter" && (ctrlKey || metaKey) && run(),
  );
  const examples = [
    ...(fileHas("histogram") ? HEAP_EXAMPLES : []),
    ...(fileHas("cpu") ? PROFILE_EXAMPLES : []),
  ];
  const links = examples.map(([title, text]) =>
    anchor(viewAddress("sql", { sql: text }), "link example", title),
  );
  const tools = element(
    "div",
    "tools",
    button("side primary", "Run", run),
    element("kbd", "", "Ctrl+Enter"),
    ...links,
  );
  const work = element("div", "", editor, tools);
  /** @param {Answer} answer */
  const columns = (answer) => answer.columns.map((column) => queryColumn(column, answer.rows));
  const question = /** @type {Question} */ ({ kind: "query", name: "query", flags: { sql } });
  if (sql) work.append(grid(signal, { id: "result", question, columns }));

  const schema = new Panel(signal);
  /** @param {string} name */
  const insert = (name) => {
    editor.setRangeText(name, editor.selectionStart, editor.selectionEnd, "end");
    editor.focus();
  };
  schema.load(
    (stop) => fetchText("schema", { signal: stop }),
    (text) => schema.body.append(...schemaList(JSON.parse(text).query.rows, insert)),
  );
  visit.setHeading(["SQL"], {
    lead: [
      "One read-only SQLite statement. Each class is a table too, under its name in double quotes.",
    ],
  });
  visit.add(
    element("div", "split narrow-side", work, element("aside", "", titled("Schema", schema.root))),
  );
});
