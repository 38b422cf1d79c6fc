// What a row's cells show, by the types of their columns.
/* global element, inert, spell, anchor, span, classesAddress, LINKS, counted, nextLink, pathList,
   folded, foldedStack, namesIn, linked, holderLinks */
/* exported AMOUNTS, DETAILS, TEXTS, shownColumns, cellContent, rowDetails, cellClass, factList */
"use strict";

const AMOUNTS = ["count", "bytes", "duration", "percent"];
const DETAILS = ["prose", "lines", "frames"];
const TEXTS = ["text", "name", "note"];
/** Keys whose text is the program's own data, so that a name in it means nothing. */
const VALUE_KEYS = /^(value|key|text|example|executable|(old_|new_)?file|member)$/;

/**
 * The columns that have something to show, with the one that names a row first.
 * @param {Column[]} columns
 * @param {Row[]} rows
 */
function shownColumns(columns, rows) {
  const shown = columns.filter(
    ({ name, heading, cell }) =>
      heading !== null && (cell || rows.some((row) => [row[name] ?? []].flat().length)),
  );
  if (!shown.some(({ type }) => type === "name")) return shown;
  /** @param {Column} column */
  const rank = ({ type }) => (type === "name" ? 0 : type === "text" ? 1 : type === "id" ? 2 : 3);
  return shown.sort((a, b) => rank(a) - rank(b));
}

/**
 * @param {Column} column
 * @param {Row} row
 * @param {Column[]} columns
 * @returns {Content[]}
 */
function cellContent(column, row, columns) {
  const { name, type, names, cell } = column;
  const value = row[name];
  if (cell) return cell(row);
  if (value === null || value === undefined) return [];
  if (typeof value === "boolean") return [value ? "yes" : span("faint", "no")];
  if (typeof value === "number" && AMOUNTS.includes(type))
    return [
      (column.is_change && value > 0 ? "+" : "") + spell(value, /** @type {NumberType} */ (type)),
    ];
  if (typeof value !== "string") return [inert(JSON.stringify(value))];
  if (names) return [LINKS[names](value)];
  if (name === "jar") return [anchor(classesAddress(value), "name", inert(value))];
  if (name === "next") return [nextLink(value, "")];
  if (VALUE_KEYS.test(name)) return [span(type === "name" ? "" : "value", value)];
  return holderLinks(value, row, namesIn(row, columns));
}

/**
 * Lines of a story. Its path is left to pathList, which has the ids.
 * @param {string[]} lines
 * @param {Row} row
 * @param {Map<string, string>} known
 */
function storyLines(lines, row, known) {
  const path = new Set(row.steps?.length ? ["path", ...(row.path ?? [])] : []);
  return lines
    .filter((line) => !path.has(line.trim()))
    .map((line) =>
      line.startsWith("next: hprof-")
        ? element("div", "", nextLink(line.slice("next: ".length), "link"))
        : element("div", "line", ...linked(line, known)),
    );
}

/**
 * What goes below a row's name: sentences, a stack and a path.
 * @param {Row} row
 * @param {Column[]} columns
 * @param {boolean} showsPath
 * @returns {Content[]}
 */
function rowDetails(row, columns, showsPath) {
  /** @type {HTMLElement[]} */
  const details = columns.flatMap(({ name, type, heading }) => {
    const value = row[name];
    if (heading === null || !DETAILS.includes(type) || !value?.length) return [];
    if (type === "frames") return [foldedStack(value)];
    return storyLines([value].flat(), row, namesIn(row, columns));
  });
  if (row.steps?.length)
    details.push(
      folded(`Path of ${counted(row.steps.length, "step")}`, () => pathList(row), showsPath),
    );
  return details.length ? [element("div", "details", ...details)] : [];
}

/**
 * @param {Column} column
 * @param {unknown} value one of its cells
 */
function cellClass({ type, is_optional: isOptional }, value) {
  const isText = TEXTS.includes(type) && typeof value !== "number";
  const kind = type === "name" ? "subject" : isText ? "text" : "number";
  return isOptional ? `${kind} optional` : kind;
}

/**
 * A report of one row, as headings and values.
 * @param {Table} table
 */
function factList({ columns, rows }) {
  const list = element("dl", "list");
  for (const column of columns.filter((one) => shownColumns([one], rows).length)) {
    const content = cellContent(column, rows[0], columns);
    if (column.type === "note")
      list.lastChild?.appendChild(element("span", "note", " ", ...content));
    else list.append(element("dt", "", column.heading ?? ""), element("dd", "", ...content));
  }
  return list;
}
