// Draws the lines of a table or a tree, and moves through them by keyboard.
/* global element, button, inert, spell, withFlags, FIRST_CHILDREN, MORE_CHILDREN, parentRoute,
   AMOUNTS, DETAILS, cellContent, rowDetails, cellClass, reportAddress, anchor, span */
/* exported RowsTable */
"use strict";

/** Deeper rows are indented no further, and say their depth. */
const DEEPEST_INDENT = 20;
const PAGE_KEY_ROWS = 15;

/**
 * @typedef {object} RowsOptions
 * @property {string} label
 * @property {Column[]} columns those to show
 * @property {Line[]} lines
 * @property {Opened} opened
 * @property {string} sort as the flag has it
 * @property {((column: Column) => void) | null} sortBy
 * @property {(route: string, children: number) => void} open 0 closes it
 */

class RowsTable {
  /** @param {RowsOptions} options */
  constructor(options) {
    const { columns, lines, sort, label } = options;
    this.options = options;
    this.columns = columns.filter(({ type }) => !DETAILS.includes(type));
    this.isTree = lines.some((line) => line.canOpen);
    const amounts = this.columns.filter(({ type }) => AMOUNTS.includes(type));
    /** The column that gets bars. */
    this.measure = amounts.find((one) => one.sort_key === sort.split(":")[0]) ?? amounts[0];
    this.largest = lines.reduce((most, { row }) => Math.max(most, this.sizeOf(row)), 0);
    this.rows = lines.map((line, at) => this.drawLine(line, at));
    const head = element("tr", "", ...this.columns.map((column) => this.drawHeading(column)));
    const body = element("tbody", "", ...this.rows);
    const kind = this.columns[0]?.type === "name" ? "named" : "";
    this.table = element("table", kind, element("thead", "", head), body);
    this.table.classList.toggle("tree", this.isTree);
    Object.assign(this.table, { role: this.isTree ? "treegrid" : "grid", ariaLabel: label });
    this.current = 0;
    this.rows.forEach((_, at) => this.setTabStops(at));
    body.addEventListener("keydown", (event) => this.press(event));
  }

  /** @param {Row | null} row */
  sizeOf(row) {
    return Math.abs(Number(row?.[this.measure?.name])) || 0;
  }

  /** @param {Column} column */
  drawHeading(column) {
    const { sort, sortBy, lines } = this.options;
    const text = inert(column.heading ?? "");
    const canSort = sortBy && column.sort_key;
    const heading = element(
      "th",
      cellClass(column, lines[0].row?.[column.name]),
      canSort ? button("sort", text, () => sortBy(column)) : text,
    );
    heading.scope = "col";
    if (canSort && column.sort_key === sort.replace(/:(asc|desc)$/, ""))
      heading.ariaSort = sort.endsWith(":asc") ? "ascending" : "descending";
    return heading;
  }

  /**
   * @param {Column} column
   * @param {Row} row
   * @param {Answer} answer
   */
  drawCell(column, row, answer) {
    const value = row[column.name];
    const cell = element(
      "td",
      cellClass(column, value),
      ...cellContent(column, row, answer.columns),
    );
    cell.dataset.heading = column.heading ?? "";
    if (column.is_change && value) cell.classList.add(value > 0 ? "more" : "less");
    if (column === this.measure && this.largest && typeof value === "number") {
      cell.classList.add("measured");
      cell.style.setProperty("--share", String(this.sizeOf(row) / this.largest));
    }
    return cell;
  }

  /** @param {Line} line that stands for the rest of a level */
  drawRest({ route, answer }) {
    const { omitted, omitted_is_minimum: isMinimum, rows, remark, question } = answer;
    const showMore = () => this.options.open(parentRoute(route), rows.length + MORE_CHILDREN);
    const parts = omitted
      ? [
          `${isMinimum ? "At least " : ""}${spell(omitted, "count")} more`,
          button("link", omitted > MORE_CHILDREN ? `Show ${MORE_CHILDREN}` : "Show them", showMore),
          anchor(reportAddress(withFlags(question, { top: "" })), "link", "List all"),
        ]
      : [remark ?? "Nothing."];
    const cell = element("td", "subject rest", ...parts);
    cell.colSpan = this.columns.length;
    return cell;
  }

  /**
   * @param {Line} line
   * @param {number} at
   */
  drawLine(line, at) {
    const { row, answer, route, canOpen } = line;
    const depth = answer.is_tree ? (row?.depth ?? 0) : line.depth;
    const cells = row
      ? this.columns.map((column) => this.drawCell(column, row, answer))
      : [this.drawRest(line)];
    if (row && answer.question.kind !== "query")
      cells[0]?.append(...rowDetails(row, answer.columns, at === 0));
    if (depth > DEEPEST_INDENT) cells[0].prepend(span("badge depth", String(depth + 1)));
    const drawn = element("tr", "", ...cells);
    drawn.dataset.route = route;
    drawn.style.setProperty("--depth", String(Math.min(depth, DEEPEST_INDENT)));
    if (this.isTree) drawn.ariaLevel = String(depth + 1);
    if (canOpen) drawn.ariaExpanded = String(this.options.opened.has(route));
    drawn.addEventListener("focusin", () => this.makeCurrent(at));
    drawn.addEventListener("click", ({ target }) => {
      const isOnControl = /** @type {Element} */ (target).closest("a, button, details");
      if (!isOnControl && getSelection()?.isCollapsed) this.toggle(at);
    });
    return drawn;
  }

  /** @param {number} at Tab visits only the current row and its links. */
  setTabStops(at) {
    const row = this.rows[at];
    for (const stop of [row, ...row.querySelectorAll("a, button, summary")])
      stop.setAttribute("tabindex", at === this.current ? "0" : "-1");
  }

  /** @param {number} at */
  makeCurrent(at) {
    const before = this.current;
    this.current = at;
    this.setTabStops(before);
    this.setTabStops(at);
  }

  /** @param {number} at */
  toggle(at) {
    const { lines, opened, open } = this.options;
    if (lines[at].canOpen) open(lines[at].route, opened.has(lines[at].route) ? 0 : FIRST_CHILDREN);
  }

  /** @param {number} at */
  moveTo(at) {
    this.rows[Math.max(0, Math.min(at, this.rows.length - 1))].focus();
  }

  /** @param {KeyboardEvent} event */
  press(event) {
    const { key } = event;
    const { lines, opened } = this.options;
    const at = this.current;
    const { route, canOpen } = lines[at];
    const isOnRow = event.target === this.rows[at];
    if (event.altKey || event.ctrlKey || event.metaKey) return;
    if (key === "ArrowDown" || key === "j") this.moveTo(at + 1);
    else if (key === "ArrowUp" || key === "k") this.moveTo(at - 1);
    else if (key === "PageDown") this.moveTo(at + PAGE_KEY_ROWS);
    else if (key === "PageUp") this.moveTo(at - PAGE_KEY_ROWS);
    else if (key === "Home") this.moveTo(0);
    else if (key === "End") this.moveTo(Infinity);
    else if (key === " " && isOnRow) this.toggle(at);
    else if (key === "Enter" && isOnRow) this.follow(at);
    else if (key === "ArrowRight" || key === "l") {
      if (canOpen && opened.has(route)) this.moveTo(at + 1);
      else this.toggle(at);
    } else if (key === "ArrowLeft" || key === "h") {
      if (canOpen && opened.has(route)) this.toggle(at);
      else this.rows[lines.findIndex((line) => line.route === parentRoute(route))]?.focus();
    } else return;
    event.preventDefault();
  }

  /** @param {number} at */
  follow(at) {
    const row = this.rows[at];
    const link = row.querySelector("a.main") ?? row.querySelector("a, button");
    /** @type {HTMLElement | null} */ (link)?.click();
  }
}
