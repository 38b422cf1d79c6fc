// A recording's time as a heat map, with GC pauses in line below it: see figures/heat.h. Time runs
// down each column and then on to the next. The reader selects a range of it.
/* global element, button, spell */
/* exported HeatMap, secondsText, treeInRange, heatAlone */
"use strict";

/**
 * @typedef {object} HeatFigure
 * @property {"heat"} kind
 * @property {string} title
 * @property {NumberType} type
 * @property {string} unit
 * @property {number} started
 * @property {number} from
 * @property {number} until
 * @property {number} step
 * @property {number[]} values
 * @property {number[]} pauses
 * @property {number[][] | null} cells
 */

/** @typedef {{from: number, until: number}} TimeRange in milliseconds from the recording's start */

const HEAT_ROWS = 10;
const HEAT_KEYS = "Arrow keys move, with Shift they select, Enter takes that, Escape takes all.";

/** @param {number} ms as --from takes it */
function secondsText(ms) {
  return `${ms / 1000}s`;
}

/** @param {number[]} numbers */
function sumOf(numbers) {
  return numbers.reduce((sum, number) => sum + number, 0);
}

class HeatMap {
  /**
   * @param {HeatFigure} figure
   * @param {(range: TimeRange | null) => void} choose hears of the reader's choice
   */
  constructor(figure, choose) {
    this.figure = figure;
    this.choose = choose;
    this.rows = figure.values.length > 2 * HEAT_ROWS ? HEAT_ROWS : 1;
    this.columns = Math.ceil(figure.values.length / this.rows);
    /** The cell in hand, and the one where a selection that is under way began. */
    this.at = 0;
    /** @type {number | null} */
    this.anchor = null;
    /** @type {TimeRange | null} */
    this.range = null;
    this.cells = this.makeCells();
    this.plot = element("div", "cells", ...this.cells);
    this.plot.style.cssText = `--rows:${this.rows};--columns:${this.columns}`;
    this.plot.setAttribute("name", "heat");
    Object.assign(this.plot, {
      tabIndex: 0,
      role: "application",
      ariaLabel: `${figure.title}. ${HEAT_KEYS}`,
    });
    this.status = element("output", "heat-status");
    this.clear = button("link", "Show all", () => {
      this.plot.focus();
      choose(null);
    });
    this.root = element(
      "div",
      "heat-map",
      element(
        "span",
        "",
        figure.type === "count" ? "Samples" : figure.type === "bytes" ? "Bytes" : "Waits",
      ),
      this.plot,
      element("span", "", "GC"),
      this.makePauses(),
      this.makeTicks(),
      element("div", "heat-line", this.status, this.clear),
    );
    this.listen();
    this.show(null);
  }

  /** @param {number} cell which may be the one after the last */
  startOf(cell) {
    const { from, until, step } = this.figure;
    return Math.min(Math.max((Math.floor(from / step) + cell) * step, from), until);
  }

  /**
   * The cells that a range touches, and the one after them.
   * @param {TimeRange} range
   */
  cellsOf({ from, until }) {
    const { step, values } = this.figure;
    const first = Math.floor(this.figure.from / step);
    /** @param {number} cell */
    const within = (cell) => Math.min(Math.max(cell - first, 0), values.length);
    return [within(Math.floor(from / step)), within(Math.ceil(until / step))];
  }

  /** A few very hot cells would leave all others pale, so they share the top colour. */
  makeCells() {
    const { values, pauses } = this.figure;
    const sorted = values.filter((value) => value > 0).sort((a, b) => a - b);
    const top = sorted[Math.floor(sorted.length * 0.995)] ?? 1;
    return values.map((value, at) => {
      const cell = element("i", pauses[at] ? "paused" : "");
      if (value > 0) cell.style.cssText = `--strength:${0.15 + 0.85 * Math.min(value / top, 1)}`;
      return cell;
    });
  }

  makePauses() {
    const { pauses } = this.figure;
    const sums = Array.from({ length: this.columns }, (_, column) =>
      sumOf(pauses.slice(column * this.rows, (column + 1) * this.rows)),
    );
    const most = Math.max(...sums);
    const bars = sums.map((sum) => {
      const bar = element("i");
      bar.title = `${spell(sum, "duration")} of GC pause`;
      bar.style.height = sum ? `max(2px, ${(100 * sum) / most}%)` : "0";
      return bar;
    });
    return element("div", "pauses", ...bars);
  }

  makeTicks() {
    const gap = [1, 2, 5, 10, 20, 25].find((columns) => columns * 5 >= this.columns) ?? 25;
    const ticks = element("div", "ticks");
    for (let column = 0; column + gap / 2 <= this.columns; column += gap) {
      const tick = element("span", "", secondsText(this.startOf(column * this.rows)));
      tick.style.left = `${(100 * column) / this.columns}%`;
      ticks.append(tick);
    }
    return ticks;
  }

  /** @param {PointerEvent} event */
  cellAt({ clientX, clientY }) {
    const { left, top, width, height } = this.plot.getBoundingClientRect();
    /** @param {number} share @param {number} count */
    const nth = (share, count) => Math.min(Math.max(Math.floor(share * count), 0), count - 1);
    const column = nth((clientX - left) / width, this.columns);
    return column * this.rows + nth((clientY - top) / height, this.rows);
  }

  listen() {
    const { plot } = this;
    plot.addEventListener("pointerdown", (event) => {
      if (event.button) return;
      plot.setPointerCapture(event.pointerId);
      this.moveTo(this.cellAt(event));
      this.anchor = this.at;
    });
    plot.addEventListener("pointermove", (event) => this.moveTo(this.cellAt(event)));
    plot.addEventListener("pointerup", () => this.anchor === null || this.take());
    for (const type of ["pointercancel", "blur"]) plot.addEventListener(type, () => this.rest());
    plot.addEventListener("pointerleave", () => this.anchor === null && this.rest());
    plot.addEventListener("keydown", (event) => {
      if (event.altKey || event.ctrlKey || event.metaKey || !this.press(event)) return;
      event.preventDefault();
    });
  }

  /**
   * Whether the key was ours.
   * @param {KeyboardEvent} event
   */
  press({ key, shiftKey }) {
    const { rows, cells } = this;
    const moves = { ArrowUp: -1, ArrowDown: 1, ArrowLeft: -rows, ArrowRight: rows };
    const move = new Map(Object.entries({ ...moves, Home: -cells.length, End: cells.length }));
    if (move.has(key)) {
      this.anchor = shiftKey ? (this.anchor ?? this.at) : null;
      this.moveTo(this.at + Number(move.get(key)));
    } else if (key === "Enter" || key === " ") {
      this.take();
    } else if (key === "Escape") {
      this.rest();
      this.choose(null);
    } else return false;
    return true;
  }

  /** @returns {[number, number]} the cells that are being selected, and the one after them */
  inHand() {
    const anchor = this.anchor ?? this.at;
    return [Math.min(anchor, this.at), Math.max(anchor, this.at) + 1];
  }

  /** @param {number} cell */
  moveTo(cell) {
    this.cells[this.at].classList.remove("chosen");
    this.at = Math.min(Math.max(cell, 0), this.cells.length - 1);
    this.cells[this.at].classList.add("chosen");
    this.mark(this.anchor === null ? this.range && this.cellsOf(this.range) : this.inHand());
    this.status.value = this.describe(this.inHand());
  }

  take() {
    const [first, end] = this.inHand();
    this.rest();
    this.choose({ from: this.startOf(first), until: this.startOf(end) });
  }

  /** @param {number[] | null} selected the first cell, and the one after the last */
  mark(selected) {
    const [first, end] = selected ?? [0, Infinity];
    this.cells.forEach((cell, at) => cell.classList.toggle("outside", at < first || at >= end));
    this.plot.classList.toggle("selecting", Boolean(selected));
  }

  /** @param {number[]} cells the first, and the one after the last */
  describe([first, end]) {
    const { values, pauses, type, unit, started } = this.figure;
    const sum = spell(sumOf(values.slice(first, end)), type);
    const paused = sumOf(pauses.slice(first, end));
    const [from, until] = [this.startOf(first), this.startOf(end)];
    const clock = new Date(started + from).toJSON()?.slice(11, 19);
    return (
      `${secondsText(from)} to ${secondsText(until)} (${clock} UTC): ` +
      (type === "count" ? `${sum} ${sum === "1" ? unit.slice(0, -1) : unit}` : sum) +
      (paused ? `, ${spell(paused, "duration")} of GC pause` : "")
    );
  }

  /** Gives up a selection that is under way. */
  rest() {
    const selected = this.range && this.cellsOf(this.range);
    this.anchor = null;
    this.mark(selected);
    this.status.value = selected
      ? `Selected: ${this.describe(selected)}.`
      : `Drag to select a range. Time runs down each column, ${secondsText(this.figure.step)} a cell.`;
  }

  /** @param {TimeRange | null} range what is selected */
  show(range) {
    this.range = range;
    this.clear.hidden = !range;
    if (range) this.moveTo(this.cellsOf(range)[1] - 1);
    this.rest();
  }
}

/**
 * Where there is nothing to redraw, a selection gives the flags that ask for it.
 * @param {HTMLElement} frame
 * @param {HeatFigure} figure
 */
function heatAlone(frame, figure) {
  const flags = element("code");
  const heat = new HeatMap(figure, (range) => {
    heat.show(range);
    flags.textContent =
      range && `--from ${secondsText(range.from)} --until ${secondsText(range.until)}`;
  });
  frame.append(heat.root, flags);
  return heat;
}

/**
 * Weighs a flame graph's nodes by some cells alone. They keep their order, so that they stay in
 * place from one range to the next. Gives the weight of the stacks that are not drawn to their end.
 * @param {TreeNode[]} nodes parents first
 * @param {number[][]} cells
 */
function treeInRange(nodes, cells) {
  let cut = 0;
  for (const node of nodes) node.total = node.self = 0;
  for (const pairs of cells)
    for (let at = 0; at < pairs.length; at += 2) {
      const node = nodes[pairs[at] >> 1];
      node.total += pairs[at + 1];
      if (pairs[at] & 1) cut += pairs[at + 1];
      else node.self += pairs[at + 1];
    }
  for (const node of [...nodes].reverse()) if (node.parent) node.parent.total += node.total;
  return cut;
}
