// Sorts, filters and folds a table. A flat table is a tree whose rows are all at the top.
/* global element, button, searchBox, spell, matcher, fieldName, Setting, Stacks */
/* exported TableView */
"use strict";

/**
 * @typedef {object} Row
 * @property {HTMLTableRowElement} line
 * @property {string} text that a filter searches, but for its stack
 * @property {number} place in the report's own order
 * @property {Row[]} children
 * @property {number} shown how many of its children
 * @property {HTMLButtonElement} [toggle]
 */

const FIRST_ROWS = 12;
const FIRST_CHILDREN = 4;
const MORE_ROWS = 500;
const SHORT_TEXT = 6;

/**
 * Puts "pool-9" before "Pool-10", as compare_texts does in report/leaders.c, which chose the rows.
 * @param {string} text
 */
function textKey(text) {
  return text
    .replace(/[A-Z]/g, (letter) => letter.toLowerCase())
    .replace(/\d+/g, (digits) => `0${String.fromCharCode(digits.length)}${digits}`);
}

/**
 * @param {string} text
 * @param {HTMLTableCellElement} cell whose class tells what the text is
 */
function keyOf(text, { classList }) {
  if (!text) return null;
  if (classList.contains("id")) return BigInt(text);
  return textKey(text);
}

/**
 * Numbers come before text, and empty cells are null.
 * @param {HTMLTableCellElement} cell
 * @returns {number | bigint | string | null}
 */
function sortKey(cell) {
  const { value } = cell.dataset;
  if (value) return /^-?\d{16,}$/.test(value) ? BigInt(value) : Number(value);
  const own = [...cell.childNodes].find((node) => node instanceof Text); // not the details below it
  return keyOf(own?.textContent ?? "", cell);
}

/**
 * @param {ReturnType<typeof sortKey>} a
 * @param {ReturnType<typeof sortKey>} b
 * @param {number} direction 1 or -1; empty cells stay last
 */
function compareKeys(a, b, direction) {
  if (a === null || b === null) return Number(a === null) - Number(b === null);
  if ((typeof a === "string") !== (typeof b === "string")) return typeof a === "string" ? 1 : -1;
  return direction * (Number(a > b) - Number(a < b));
}

/** @param {HTMLTableRowElement} line */
function depthOf(line) {
  return Number(line.style.getPropertyValue("--depth"));
}

/** @param {HTMLTableRowElement} line */
function nameOf(line) {
  return line.querySelector(".name")?.textContent ?? "";
}

class TableView {
  /**
   * @param {HTMLTableElement} table
   * @param {HTMLElement} section
   * @param {boolean} isAlone on its page, so that it may be long
   * @param {Map<string, string>} otherNames of objects, by their ids
   */
  constructor(table, section, isAlone, otherNames) {
    this.stacks = new Stacks(table);
    this.omitted = section.querySelector("p.omitted")?.textContent?.split(": ")[1];
    this.setting = new Setting(section.id, () => this.restore());
    /** @type {{column: number, direction: number} | null} */
    this.order = null;
    this.table = table;
    this.lines = [...table.tBodies[0].rows];
    this.headings = [...table.rows[0].cells];
    this.isTree = table.classList.contains("tree");
    /** @type {Row} */
    this.top = {
      line: table.rows[0],
      text: "",
      place: 0,
      children: [],
      shown: isAlone ? MORE_ROWS : FIRST_ROWS,
    };
    /** @type {((text: string) => boolean) | null} */
    this.filter = null;
    this.found = 0;
    this.foundShown = MORE_ROWS;
    this.count = element("output");
    this.caution = element("output", "caution");
    this.readRows(otherNames);
    this.markShortColumns();
    this.headings.forEach((heading, column) =>
      heading.replaceChildren(button("sort", heading.textContent ?? "", () => this.sortBy(column))),
    );
    const label = `Filter: ${section.querySelector("h2")?.textContent}`;
    this.search = searchBox("Filter rows", label, (filter) => this.setting.set({ filter }, true));
    if (this.lines.length > 1)
      table.parentElement?.before(element("div", "tools", this.search, this.count), this.caution);
    this.restore();
  }

  /** Shows what the address says. A sort is a column's number from 1, negative to descend. */
  restore() {
    const text = this.setting.get("filter");
    if (this.search.value.trim() !== text) this.search.value = text;
    this.filter = text ? matcher(text) : null;
    this.foundShown = MORE_ROWS;
    const sort = Number(this.setting.get("sort"));
    const column = Math.abs(sort) - 1;
    this.order = column in this.headings ? { column, direction: Math.sign(sort) } : null;
    this.sort();
    this.draw();
  }

  /** @param {Map<string, string>} otherNames */
  readRows(otherNames) {
    const above = [this.top];
    for (const [place, line] of this.lines.entries()) {
      above.length = Math.min(above.length, depthOf(line) + 1);
      const parent = above[above.length - 1];
      const texts = [...line.cells].map((cell) => cell.textContent);
      if (this.isTree)
        texts.push(otherNames.get(line.querySelector(".id")?.textContent ?? "") ?? "");
      if (parent !== this.top) texts.push(fieldName(nameOf(parent.line), nameOf(line)));
      /** @type {Row} */
      const row = { line, text: texts.join("\n"), place, children: [], shown: 0 };
      parent.children.push(row);
      above.push(row);
    }
    if (!this.isTree) return;
    this.top.shown = FIRST_CHILDREN;
    this.top.children.forEach((row) => this.addToggles(row));
    this.openHeaviestPath();
  }

  /** Text such as "±12%" needs no more room than a number. */
  markShortColumns() {
    this.headings.forEach((heading, column) => {
      if (!heading.classList.contains("text")) return;
      const cells = this.lines.map((line) => line.cells[column]);
      if (cells.every((cell) => (cell.textContent ?? "").length <= SHORT_TEXT))
        for (const cell of [heading, ...cells]) cell.classList.add("short");
    });
  }

  /** @param {Row} row */
  addToggles(row) {
    if (!row.children.length) return;
    row.toggle = button("toggle", "", () => {
      row.shown = row.shown ? 0 : FIRST_ROWS;
      this.draw();
      row.toggle?.focus();
    });
    row.toggle.ariaLabel = "What it holds";
    row.line.querySelector(".name")?.prepend(row.toggle);
    row.children.forEach((child) => this.addToggles(child));
  }

  /** Follows the first child for as long as that has half of the largest value. */
  openHeaviestPath() {
    /** @param {Row} row */
    const weight = (row) => Number(row.line.cells[0].dataset.value);
    const first = this.top.children[0];
    let row = first;
    for (let steps = 0; steps < FIRST_ROWS && row && weight(row) >= weight(first) / 2; steps++) {
      row.shown = FIRST_CHILDREN;
      row = row.children[0];
    }
  }

  /** @param {number} column */
  sortBy(column) {
    const heading = this.headings[column];
    const ascends = heading.ariaSort
      ? heading.ariaSort === "descending"
      : !heading.classList.contains("number");
    this.setting.set({ sort: String((ascends ? 1 : -1) * (column + 1)) });
  }

  sort() {
    const { column, direction } = this.order ?? { column: -1, direction: 1 };
    for (const heading of this.headings) heading.removeAttribute("aria-sort");
    if (this.order) this.headings[column].ariaSort = direction > 0 ? "ascending" : "descending";
    const keys = new Map(
      this.lines.map((line) => [line, this.order && sortKey(line.cells[column])]),
    );
    /** @param {Row} row */
    const sort = (row) => {
      row.children.sort(
        (a, b) =>
          compareKeys(keys.get(a.line) ?? null, keys.get(b.line) ?? null, direction) ||
          a.place - b.place,
      );
      row.children.forEach(sort);
    };
    sort(this.top);
  }

  /** How many rows, from the top, no omitted row would come before. */
  sureRows() {
    const rows = this.top.children;
    if (!this.omitted) return Infinity;
    if (!this.order) return Number(this.table.dataset.first ?? Infinity);
    const { column, direction } = this.order;
    if (!this.table.dataset.first) return 0;
    const heading = this.headings[column];
    const end = heading.dataset[direction > 0 ? "least" : "most"] ?? "";
    const isNumber = end && rows.some(({ line }) => line.cells[column].dataset.value);
    const bound = isNumber ? Number(end) : keyOf(end, heading);
    return rows.filter(
      ({ line }) => compareKeys(sortKey(line.cells[column]), bound, direction) <= 0,
    ).length;
  }

  /** What a sort or a filter did not see. */
  cautionText() {
    if (!this.omitted || !(this.filter || (this.order && !this.sureRows()))) return "";
    const done = this.filter ? "searched" : "sorted";
    return `Only the rows on this page were ${done}, and not the ${this.omitted} omitted. A page made with --top 0 has all.`;
  }

  /**
   * Marks the place from which omitted rows would lie between those shown.
   * @param {HTMLTableRowElement[]} lines
   */
  markGap(lines) {
    const sure = this.filter ? 0 : this.sureRows();
    const place = sure ? lines.indexOf(this.top.children[sure]?.line) : -1;
    if (place < 0) return;
    const cell = element("td", "caution", "The true order down to here. Below, rows are omitted.");
    cell.colSpan = this.headings.length;
    lines.splice(place, 0, element("tr", "gap", cell));
  }

  /**
   * @param {Row} parent
   * @param {HTMLTableRowElement[]} lines
   */
  addOpen(parent, lines) {
    const hidden = parent.children.length - parent.shown;
    const shown =
      hidden === 1 && parent.shown ? parent.children : parent.children.slice(0, parent.shown);
    for (const row of shown) {
      if (row.toggle) row.toggle.ariaExpanded = String(row.shown > 0);
      lines.push(row.line);
      this.addOpen(row, lines);
    }
    if (!parent.shown || hidden <= 1) return;
    const next = parent.children[parent.shown].line;
    lines.push(this.moreLine(next, hidden, () => (parent.shown += MORE_ROWS)));
  }

  /**
   * The rows that match, with those that lead to them.
   * @param {Row} parent
   * @param {HTMLTableRowElement[]} lines
   */
  addFound(parent, lines) {
    for (const row of parent.children) {
      const place = lines.push(row.line);
      const matches = this.filter?.(
        `${row.text}\n${this.stacks.callersOf(row.line.querySelector("details"))}`,
      );
      this.found += Number(matches);
      this.addFound(row, lines);
      if (row.toggle) row.toggle.ariaExpanded = String(lines.length > place);
      if (!matches && lines.length === place) lines.pop();
    }
  }

  /**
   * @param {HTMLTableRowElement} next
   * @param {number} hidden
   * @param {() => void} showMore
   */
  moreLine(next, hidden, showMore) {
    const step = hidden > MORE_ROWS ? `${MORE_ROWS} of ` : "";
    const more = button("link", `Show ${step}${spell(hidden, "count")} more`, () => {
      showMore();
      this.draw();
      next.tabIndex = -1;
      next.focus();
    });
    const before = this.isTree ? this.headings.slice(0, -1) : [];
    const cell = element("td", "name", more);
    cell.colSpan = this.headings.length - before.length;
    const line = element("tr", "unfold", ...before.map((th) => element("td", th.className)), cell);
    line.style.setProperty("--depth", String(depthOf(next)));
    return line;
  }

  draw() {
    /** @type {HTMLTableRowElement[]} */
    const lines = [];
    this.found = 0;
    if (this.filter) this.addFound(this.top, lines);
    else this.addOpen(this.top, lines);
    const hidden = this.filter ? lines.splice(this.foundShown) : [];
    if (hidden.length)
      lines.push(this.moreLine(hidden[0], hidden.length, () => (this.foundShown += MORE_ROWS)));
    this.markGap(lines);
    this.caution.value = this.cautionText();
    const body = element("tbody");
    for (const line of lines) body.append(line);
    this.table.tBodies[0].replaceWith(body);
    this.table.classList.toggle("filtered", this.filter !== null);
    const all = `${spell(this.lines.length, "count")} rows`;
    this.count.value = this.filter ? `${spell(this.found, "count")} of ${all}` : all;
  }
}
