// Sorts, filters and folds a table. A flat table is a tree whose rows are all at the top.
/* global element, button, searchBox, spell, matcher */
/* exported TableView */
"use strict";

/**
 * @typedef {object} Row
 * @property {HTMLTableRowElement} line
 * @property {Row[]} children
 * @property {number} shown how many of its children
 * @property {HTMLButtonElement} [toggle]
 */

const FIRST_ROWS = 12;
const FIRST_CHILDREN = 4;
const MORE_ROWS = 500;
const collator = new Intl.Collator("en", { numeric: true });

/**
 * Numbers come before text, and empty cells are null.
 * @param {HTMLTableCellElement} cell
 * @returns {number | bigint | string | null}
 */
function sortKey(cell) {
  const { value } = cell.dataset;
  if (value) return /^-?\d{16,}$/.test(value) ? BigInt(value) : Number(value);
  const text = cell.textContent;
  return !text ? null : cell.classList.contains("id") ? BigInt(text) : text;
}

/**
 * @param {ReturnType<typeof sortKey>} a
 * @param {ReturnType<typeof sortKey>} b
 * @param {number} direction 1 or -1; empty cells stay last
 */
function compareKeys(a, b, direction) {
  if (a === null || b === null) return Number(a === null) - Number(b === null);
  if (typeof a === "string" && typeof b === "string") return direction * collator.compare(a, b);
  if (typeof a === "string" || typeof b === "string") return typeof a === "string" ? 1 : -1;
  return direction * (Number(a > b) - Number(a < b));
}

/** @param {HTMLTableRowElement} line */
function depthOf(line) {
  return Number(line.style.getPropertyValue("--depth"));
}

class TableView {
  /**
   * @param {HTMLTableElement} table
   * @param {string} title
   * @param {boolean} isAlone on its page, so that it may be long
   */
  constructor(table, title, isAlone) {
    this.table = table;
    this.lines = [...table.tBodies[0].rows];
    this.headings = [...table.rows[0].cells];
    this.isTree = table.classList.contains("tree");
    /** @type {Row} */
    this.top = { line: table.rows[0], children: [], shown: isAlone ? MORE_ROWS : FIRST_ROWS };
    /** @type {((text: string) => boolean) | null} */
    this.filter = null;
    this.found = 0;
    this.foundShown = MORE_ROWS;
    this.count = element("output");
    this.readRows();
    this.headings.forEach((heading, column) =>
      heading.replaceChildren(button("sort", heading.textContent ?? "", () => this.sortBy(column))),
    );
    const search = searchBox("Filter rows", `Filter: ${title}`, (text) => {
      this.filter = text ? matcher(text) : null;
      this.foundShown = MORE_ROWS;
      this.draw();
    });
    if (this.lines.length > 1)
      table.parentElement?.before(element("div", "tools", search, this.count));
    this.draw();
  }

  readRows() {
    const above = [this.top];
    for (const line of this.lines) {
      /** @type {Row} */
      const row = { line, children: [], shown: 0 };
      above.length = Math.min(above.length, depthOf(line) + 1);
      above[above.length - 1].children.push(row);
      above.push(row);
    }
    if (!this.isTree) return;
    this.top.shown = FIRST_CHILDREN;
    this.top.children.forEach((row) => this.addToggles(row));
    this.openHeaviestPath();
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
    for (const other of this.headings) other.removeAttribute("aria-sort");
    heading.ariaSort = ascends ? "ascending" : "descending";
    const keys = new Map(this.lines.map((line) => [line, sortKey(line.cells[column])]));
    /** @param {Row} row */
    const sort = (row) => {
      row.children.sort((a, b) =>
        compareKeys(keys.get(a.line) ?? null, keys.get(b.line) ?? null, ascends ? 1 : -1),
      );
      row.children.forEach(sort);
    };
    sort(this.top);
    this.draw();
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
      const matches = this.filter?.([...row.line.cells].map((cell) => cell.textContent).join("\n"));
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
    const body = element("tbody");
    for (const line of lines) body.append(line);
    this.table.tBodies[0].replaceWith(body);
    this.table.classList.toggle("filtered", this.filter !== null);
    const all = `${spell(this.lines.length, "count")} rows`;
    this.count.value = this.filter ? `${spell(this.found, "count")} of ${all}` : all;
  }
}
