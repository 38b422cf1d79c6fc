// A report's figures: report/figures/figures.h lists the kinds.
/* global Chart, element, spell, Drawing, Explorer, ask, withFlags, go, tiles, span, spaced, Panel,
   linked */
/* exported drawnFigure, figuresPanel, LazyDrawing */
"use strict";

/** @param {Row} finding */
function findingItem({ topic, subject, text, detail }) {
  const words = element("p", "", ...spaced(subject && element("code", "", ...linked(subject))));
  words.append(subject ? " " : "", ...linked(text), element("small", "", ...linked(detail ?? "")));
  return element("li", "", span("topic", topic), words);
}

/** @param {Row[]} rows */
function partsBar(rows) {
  const bar = element("div", "parts");
  const legend = element("ul", "legend");
  bar.ariaHidden = "true";
  for (const { label, value, percent } of rows) {
    const segment = bar.appendChild(element("i"));
    const item = element(
      "li",
      "",
      `${label} `,
      element("b", "", value),
      ` ${spell(percent, "percent")}`,
    );
    segment.style.flex = String(percent);
    segment.dataset.part = item.dataset.part = label;
    legend.append(item);
  }
  return element("div", "reach", bar, legend);
}

/** Its names are links, as they are everywhere in the explorer. */
class LinkedExplorer extends Explorer {
  /** @param {TreeNode} node */
  statusOf(node) {
    return [element("code", "", ...linked(node.name)), " ", this.describe(node)];
  }
}

/**
 * @param {any} figure
 * @param {AbortSignal} signal
 * @returns {Content[]}
 */
function drawnFigure(figure, signal) {
  /** @type {Row[]} */
  const rows = figure.rows ?? [];
  if (figure.kind === "verdict") return [element("ul", "verdict", ...rows.map(findingItem))];
  if (figure.kind === "tiles") return [tiles(rows.map(({ label, value }) => [label, value]))];
  if (figure.kind === "bar") return [partsBar(rows)];
  if (figure.kind !== "chart" && !figure.nodes) return [];
  const frame = element("figure", figure.kind, element("figcaption", "", figure.title));
  frame.id = `${figure.kind}-${figure.name}`;
  if (figure.kind === "chart") new Chart(frame, figure);
  else new LinkedExplorer(frame, figure, signal);
  return [frame];
}

/**
 * @param {AbortSignal} signal
 * @param {Question} question
 */
function figuresPanel(signal, question) {
  const panel = new Panel(signal);
  panel.body.classList.add("figures");
  panel.load(
    (work) => ask(withFlags(question, { figures: 1, top: 1 }), work),
    ({ figures }) =>
      panel.body.append(...(figures ?? []).flatMap((one) => drawnFigure(one, signal))),
  );
  return panel.root;
}

/**
 * @typedef {object} Ways where a drawing leads
 * @property {(node: TreeNode) => string | null} into
 * @property {string} [out] one level up
 * @property {string} [top]
 * @property {(node: TreeNode) => Content[]} linksOf
 */

/** A drawing of a part of a larger tree. Zooming goes to an address, which asks the server. */
class LazyDrawing extends Drawing {
  /**
   * @param {FigureHeading} figure
   * @param {TreeNode} tree
   * @param {Ways} ways
   */
  constructor(figure, tree, ways) {
    super(figure, tree);
    this.ways = ways;
    this.frame = element(
      "figure",
      figure.kind,
      this.view,
      element("div", "key-line", this.status, this.legend()),
    );
  }

  /** @param {string | null | undefined} address */
  leaveFor(address) {
    if (address) go(address);
  }

  /** @param {TreeNode} node */
  zoom(node) {
    if (node !== this.zoomed) this.leaveFor(this.ways.into(node));
  }

  zoomOut() {
    this.leaveFor(this.ways.out);
  }

  showAll() {
    this.leaveFor(this.ways.top);
  }

  /** @param {TreeNode} node */
  statusOf(node) {
    const [name, ...links] = this.ways.linksOf(node);
    return spaced(name, this.describe(node), ...links);
  }
}
