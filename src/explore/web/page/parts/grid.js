// A table or a lazy tree of any report. The server sorts, filters and pages it, and the address
// keeps those choices.
/* global Setting, element, button, spell, ask, withFlags, apiPath, placeOfFocus, focusPlace,
   writeOpened, readOpened, linesOf, TEXTS, shownColumns, factList, typingBox, showTyped,
   emptyNotice, counted, Panel, RowsTable */
/* exported PAGE_ROWS, grid, columnsNamed */
"use strict";

const PAGE_ROWS = 50;

/**
 * @typedef {object} GridOptions
 * @property {string} id for its keys in the address
 * @property {Question} question
 * @property {(answer: Answer) => Column[]} [columns] in place of the report's own
 * @property {(answer: Answer) => Answer} [adapt] changes each answer before it is shown
 * @property {(row: Row) => Question | null} [below] lists a row's children; by default, its `open`
 * @property {Branches["opensItself"]} [opensItself] until the reader opens or closes a row
 * @property {Content[]} [tools]
 * @property {number} [pageRows]
 * @property {string} [hint] for its filter
 * @property {boolean} [isPlain] it has no filter and no sorting
 * @property {boolean} [isTerse] a row keeps to one line, and leaves packages to the tooltips
 * @property {string} [groups] what people see as one row, if the report merges any
 * @property {string} [empty] what to say if it has no rows
 */

class Grid extends Panel {
  /**
   * @param {AbortSignal} signal
   * @param {GridOptions} options
   */
  constructor(signal, options) {
    super(signal);
    this.options = options;
    this.pageRows = options.pageRows ?? PAGE_ROWS;
    this.setting = new Setting(options.id, () => this.refresh(), signal);
    /** @type {Opened} */
    this.opened = new Map();
    this.filter = typingBox(options.hint ?? "Filter all rows", signal, (match) =>
      this.choose({ match }, true),
    );
    this.merge = button("side", options.groups ?? "", () =>
      this.choose({ each: this.setting.get("each") ? "" : "1" }),
    );
    const tools = [
      ...(options.isPlain ? [] : [this.filter]),
      ...(options.groups ? [this.merge] : []),
      ...(options.tools ?? []),
    ];
    this.range = element("output", "range");
    this.pager = element("div", "pager");
    this.filled.push(this.range, this.pager);
    this.root.prepend(
      element("div", "tools", ...tools, this.range, this.sources),
      this.command,
      this.note,
    );
    this.root.append(this.pager);
    this.root.id = `grid-${options.id}`;
    this.root.classList.add("grid");
    this.root.classList.toggle("terse", Boolean(options.isTerse));
    new ResizeObserver(() => requestAnimationFrame(() => this.fit())).observe(this.body);
    this.refresh();
  }

  /**
   * Other rows, or another order, start at the first page with nothing open.
   * @param {Record<string, string>} choices
   * @param {boolean} [isTyped]
   */
  choose(choices, isTyped) {
    this.setting.set({ offset: "", open: "", ...choices }, isTyped);
  }

  refresh() {
    const { setting, options } = this;
    const [sort, match, offset] = ["sort", "match", "offset"].map((name) => setting.get(name));
    // A filter must find a row that was merged into another.
    const showsEach = Boolean(options.groups && (match || setting.get("each")));
    const flags = { top: this.pageRows, offset, ...(sort && { sort }), ...(match && { match }) };
    const question = withFlags(options.question, { ...flags, ...(showsEach && { data: 1 }) });
    showTyped(this.filter, match);
    this.merge.ariaPressed = String(!showsEach);
    this.merge.disabled = Boolean(match);
    const opensItself = setting.get("open") || match || offset ? undefined : options.opensItself;
    this.loadTree(question, { opened: readOpened(setting.get("open")), opensItself });
  }

  /**
   * @param {Question} question for the top level
   * @param {Pick<Branches, "opened" | "opensItself">} choices
   */
  loadTree(question, choices) {
    /** @type {Map<string, Answer>} */
    const levels = new Map();
    /** @param {Question} level @param {AbortSignal} signal */
    const fetchLevel = async (level, signal) => {
      const answer = await ask(level, signal);
      levels.set(apiPath(level), this.options.adapt?.(answer) ?? answer);
      return levels.get(apiPath(level));
    };
    /** @param {Branches["askLevel"]} askLevel */
    const walk = async (askLevel) => {
      const answer = await askLevel(question);
      const below = (/** @type {Row} */ row) => this.below(row);
      return answer && { answer, lines: await linesOf(answer, { ...choices, below, askLevel }) };
    };
    /** @param {{answer: Answer, lines: Line[]} | undefined} tree */
    const show = (tree) => {
      this.opened = choices.opened;
      if (tree) this.keepingFocus(() => this.draw(tree.answer, tree.lines));
    };
    this.load(
      (signal) => walk((level) => fetchLevel(level, signal)),
      show,
      () => walk((level) => levels.get(apiPath(level))).then(show),
    );
  }

  /** @param {Row} row */
  below(row) {
    const { below, question } = this.options;
    if (below) return below(row);
    if (!row.open || question.kind === "query") return null;
    return withFlags(question, { argument: row.open, sort: this.setting.get("sort") });
  }

  /**
   * @param {string} route
   * @param {number} children
   */
  open(route, children) {
    const kept = [...this.opened].filter(
      ([other]) => children || !`${other}.`.startsWith(`${route}.`),
    );
    const opened = new Map(children ? [...kept, [route, children]] : kept);
    this.setting.set({ open: writeOpened(opened) }, true);
  }

  /** @param {Column} column */
  sortBy({ sort_key: key, type }) {
    const [first, second] = TEXTS.includes(type) ? ["asc", "desc"] : ["desc", "asc"];
    const isAgain = this.setting.get("sort") === `${key}:${first}`;
    this.choose({ sort: `${key}:${isAgain ? second : first}` });
  }

  /** @param {() => void} redraw */
  keepingFocus(redraw) {
    const place = this.root.contains(document.activeElement) && placeOfFocus();
    redraw();
    if (place && !this.root.contains(document.activeElement)) focusPlace(place);
  }

  /**
   * @param {Answer} answer
   * @param {Line[]} lines
   */
  draw(answer, lines) {
    const { options, setting } = this;
    const isEmpty = !lines.length;
    this.cite(answer);
    this.drawPager(answer);
    if (isEmpty || answer.is_list) {
      const isNarrowed = setting.get("match") || setting.get("offset");
      const remark = (!isNarrowed && options.empty) || answer.remark || "No rows.";
      this.body.replaceChildren(isEmpty ? emptyNotice(remark) : factList(answer));
      return;
    }
    const rows = lines.flatMap((line) => line.row ?? []);
    const { table } = new RowsTable({
      label: answer.title,
      columns: options.columns?.(answer) ?? shownColumns(answer.columns, rows),
      lines,
      opened: this.opened,
      sort: String(answer.question.flags?.sort ?? ""),
      sortBy: options.isPlain ? null : (column) => this.sortBy(column),
      open: (route, children) => this.open(route, children),
    });
    this.body.replaceChildren(table);
    this.fit();
  }

  /** Headings stay in view only if nothing around them scrolls, so only a wide table does. */
  fit() {
    const width = this.body.querySelector("table")?.offsetWidth ?? 0;
    this.body.classList.toggle("wide", width > this.body.clientWidth + 1);
  }

  /** @param {Answer} answer */
  drawPager({ rows, offset, omitted, omitted_is_minimum: isMinimum }) {
    const total = rows.length + omitted;

    const end = offset + rows.length;
    const shown = rows.length ? `${spell(offset + 1, "count")}–${spell(end, "count")}` : "None";
    const range = `${shown} of ${isMinimum ? "at least " : ""}${spell(total, "count")}`;
    /** @param {string} text @param {number} to @param {boolean} isPossible */
    const turn = (text, to, isPossible) => {
      const made = button("side", text, () => {
        this.choose({ offset: to > 0 ? String(to) : "" });
        if (this.root.getBoundingClientRect().top < 0) this.root.scrollIntoView();
      });
      return Object.assign(made, { disabled: !isPossible });
    };
    const last = Math.floor((total - 1) / this.pageRows) * this.pageRows;
    const turns = [
      turn("First", 0, offset > 0),
      turn("Previous", offset - this.pageRows, offset > 0),
      turn("Next", end, end < total),
      turn("Last", last, end < total && !isMinimum),
    ];
    this.range.value = omitted ? range : total > 9 ? counted(total, "row") : "";
    this.pager.replaceChildren(
      ...(omitted ? [element("div", "joined", ...turns), element("output", "", range)] : []),
    );
  }
}

/**
 * @param {AbortSignal} signal
 * @param {GridOptions} options
 */
function grid(signal, options) {
  return new Grid(signal, options).root;
}

/**
 * Some of a report's columns.
 * @param {Table} table
 * @param {string[]} names
 */
function columnsNamed({ columns }, ...names) {
  return names.flatMap((name) => columns.find((column) => column.name === name) ?? []);
}
