// A treemap of what an object retains, put together from the levels of --retains.
/* global element, spell, ask, withFlags, FIRST_CHILDREN, LazyDrawing, PAGE_ROWS, viewAddress,
   objectAddress, spaced, DEEPEST_UNASKED, objectParts, retainsQuestion, dominatorLabel, Panel */
/* exported treemapPanel */
"use strict";

/** A part is opened if it has this share of the map, and is no larger group than this. */
const OPENED_SHARE = 0.02;
const OPENED_GROUP = 60;
const MOST_LEVELS = 48;
/** Levels that each hold this share of a part would only be frames around one another. */
const NESTED_SHARE = 0.95;

/** @type {FigureHeading} */
const MAP_FIGURE = {
  kind: "treemap",
  name: "retained",
  title: "Retained bytes",
  type: "bytes",
  unit: "bytes",
  compares: false,
  byShare: false,
  omitted: 0,
};

/** @typedef {TreeNode & {row?: Row, rest?: Answer}} MapNode a row, or the rest of a level */
/** @typedef {{top: Answer, root: MapNode, whole: number}} HeapMap */

/**
 * @param {string} name
 * @param {number} total
 * @param {TreeNode | null} parent
 * @returns {MapNode}
 */
function mapNode(name, total, parent) {
  return { name, kind: "thread", total, self: 0, old: 0, oldSelf: 0, parent, children: [] };
}

/** @param {Row} row */
function kindOfRow(row) {
  return row.application ? "application" : "library";
}

/**
 * @param {MapNode} node
 * @param {Answer} level
 */
function addLevel(node, level) {
  let left = node.total - node.self;
  for (const row of level.rows) {
    const kind = kindOfRow(row);
    const child = { ...mapNode(dominatorLabel(row), row.retained_bytes, node), kind, row };
    child.self = row.objects > 1 ? 0 : row.bytes;
    node.children.push(child);
    left -= child.total;
  }
  if (level.omitted && left > 0) {
    const rest = mapNode(`${spell(level.omitted, "count")} more`, left, node);
    node.children.push(Object.assign(rest, { rest: level }));
  }
  node.children.sort((a, b) => b.total - a.total);
}

/**
 * @param {string} at
 * @param {Row | undefined} row its own, unless it is the heap
 * @param {AbortSignal} signal
 * @param {(map: HeapMap) => void} onStart gets the map when it has one level; it then grows
 */
async function fetchMap(at, row, signal, onStart) {
  const top = await ask(withFlags(retainsQuestion(at), { top: PAGE_ROWS }), signal);
  const sample = row ?? top.rows[0];
  const whole = sample?.percent ? (100 * sample.retained_bytes) / sample.percent : 0;
  const root = mapNode(row ? dominatorLabel(row) : "Live heap", row?.retained_bytes ?? whole, null);
  Object.assign(root, {
    row,
    kind: row ? kindOfRow(row) : "thread",
    self: row?.objects === 1 ? row.bytes : 0,
  });
  // A folded row counts only its own bytes, and not those of the rows below it.
  root.total = Math.max(
    root.total,
    top.rows.reduce((sum, one) => sum + one.retained_bytes, 0),
  );
  addLevel(root, top);
  onStart({ top, root, whole });
  /** @param {MapNode} node */
  const isWorthOpening = ({ row, total }) =>
    row?.open && !row.folded && row.objects <= OPENED_GROUP && total >= OPENED_SHARE * root.total;
  /** @type {MapNode[]} */
  let nodes = [root];
  for (let left = MOST_LEVELS, depth = 0; nodes.length && depth < DEEPEST_UNASKED; depth++) {
    nodes = nodes.flatMap((node) => node.children).filter(isWorthOpening);
    nodes = nodes.sort((a, b) => b.total - a.total).slice(0, left);
    left -= nodes.length;
    const levels = nodes.map(({ row }) =>
      withFlags(retainsQuestion(row?.open), { top: FIRST_CHILDREN }),
    );
    const answers = await Promise.all(levels.map((level) => ask(level, signal)));
    nodes.forEach((node, place) => addLevel(node, answers[place]));
  }
  root.children.forEach(skipNested);
  return { top, root, whole };
}

/** @param {MapNode} node */
function skipNested(node) {
  /** @type {MapNode[]} */
  const nested = [];
  for (
    let inner = node.children[0];
    inner?.total >= NESTED_SHARE * node.total && inner.children.length;
    inner = inner.children[0]
  )
    nested.push(inner);
  const last = nested.at(-1);
  if (last && nested.length > 2) {
    const others = Object.assign(mapNode("the rest", node.total - last.total, node), {
      row: node.row,
    });
    node.children = [
      Object.assign(last, { parent: node, name: `${nested.length} levels down: ${last.name}` }),
      others,
    ];
  }
  node.children.forEach(skipNested);
}

/**
 * @param {AbortSignal} signal
 * @param {object} options
 * @param {Row[]} options.chain the dominators down to what it shows
 * @param {string} options.at
 * @param {number} options.height
 * @param {boolean} [options.isAlone] no table beside it gives its command line
 * @param {(at: string) => string} options.addressAt
 */
function treemapPanel(signal, { chain, at, height, addressAt, isAlone }) {
  /** @type {Ways} */
  const ways = {
    into(/** @type {MapNode} */ { row, rest }) {
      if (!rest) return row?.open ? addressAt(row.open) : objectAddress(row?.id);
      const level = rest.question.flags?.argument;
      return viewAddress("tree", { at: level, shows: "tree", "tree.offset": rest.rows.length });
    },
    out: chain.length ? addressAt(chain.at(-2)?.open ?? "") : undefined,
    top: addressAt(""),
    linksOf: (/** @type {MapNode} */ { row, name, kind }) => [
      element(
        "code",
        "",
        ...(row && kind !== "thread" ? spaced(...objectParts({ ...row, value: null })) : [name]),
      ),
    ],
  };
  const panel = new Panel(signal);
  panel.body.style.minHeight = `${height}px`;
  /** @param {HeapMap} map */
  const show = ({ top, root, whole }) => {
    if (!root.children.length) return panel.root.remove();
    const drawing = Object.assign(new LazyDrawing({ ...MAP_FIGURE, whole }, root, ways), {
      height,
    });
    panel.body.replaceChildren(drawing.frame);
    if (isAlone) panel.cite(top);
    drawing.draw();
  };
  /** @type {HeapMap | undefined} */
  let started;
  panel.load(
    (work) => fetchMap(at, chain.at(-1), work, (map) => (started = map)),
    show,
    () => started && show(started),
  );
  return panel.root;
}
