// The tree behind a flame graph or a treemap: see figures/tree.h.
/* global spell, percentOf, inert */
/* exported readNodes, pathTo, routeTo, follow, wholeOf, shortName, labelOf, shadeOf, changeOf, describeNode, foundWeight,
   FRAME_KINDS, frameKindOf, describeKinds */
"use strict";

/**
 * @typedef {object} FigureHeading
 * @property {"flame" | "treemap"} kind
 * @property {string} name
 * @property {string} title
 * @property {NumberType} type
 * @property {string} unit
 * @property {boolean} compares
 * @property {boolean} byShare
 * @property {number[]} [kinds]
 * @property {number[]} [frameKinds]
 * @property {boolean} [inverted] children are callers, so what ends at a node is not its own
 * @property {number} omitted
 * @property {number} [whole] what shares are of, if that is not the root
 * @property {number} [oldWhole]
 */

/**
 * @typedef {FigureHeading & {names: string[], kinds: number[], nodes: number[],
 *   heat?: HeatFigure, native?: TreeFigure}} TreeFigure
 */

/**
 * @typedef {object} TreeNode
 * @property {string} name
 * @property {string} kind
 * @property {number} total
 * @property {number} self
 * @property {number} old
 * @property {number} oldSelf
 * @property {number[]} [frameKinds] its samples as each of FRAME_KINDS
 * @property {TreeNode | null} parent
 * @property {TreeNode[]} children the heaviest first
 */

/** @typedef {{total: number, old: number}} Weights */

const NODE_KINDS = ["library", "application", "class", "thread"];
const FRAME_KINDS = ["interpreted", "compiled", "inlined", "native"];

/**
 * In the figure's order, which starts with the root.
 * @param {TreeFigure} figure
 */
function readNodes(figure) {
  const names = figure.names.map(inert);
  /** @type {TreeNode[]} */
  const nodes = [];
  for (let at = 0; at < figure.nodes.length; at += 6) {
    const [place, name, total, self, old, oldSelf] = figure.nodes.slice(at, at + 6);
    const parent = nodes[place] ?? null;
    const kind = NODE_KINDS[figure.kinds[name]];
    const frameKinds = figure.frameKinds?.slice(4 * nodes.length, 4 * nodes.length + 4);
    const weights = { total, self, old, oldSelf };
    const node = { name: names[name], kind, ...weights, frameKinds, parent, children: [] };
    parent?.children.push(node);
    nodes.push(node);
  }
  return nodes;
}

/**
 * From the root.
 * @param {TreeNode} node
 */
function pathTo(node) {
  const path = [node];
  for (let above = node.parent; above; above = above.parent) path.push(above);
  return path.reverse();
}

/**
 * Which child to take at each step, as "0.2.1".
 * @param {TreeNode} node
 */
function routeTo(node) {
  return pathTo(node)
    .flatMap((step) => step.parent?.children.indexOf(step) ?? [])
    .join(".");
}

/**
 * @param {TreeNode} root
 * @param {string} route
 */
function follow(root, route) {
  const steps = route.match(/\d+/g) ?? [];
  return [...steps].reduce((node, step) => node.children[Number(step)] ?? node, root);
}

/**
 * @param {FigureHeading} figure
 * @param {TreeNode} root of the figure's own tree
 */
function wholeOf(figure, root) {
  return { total: figure.whole ?? root.total, old: figure.oldWhole ?? root.old };
}

/**
 * Without packages: "java.util.HashMap.get" gives "HashMap.get".
 * @param {TreeNode} node
 */
function shortName(node) {
  return node.kind === "thread"
    ? node.name
    : node.name.replace(/(^| )(?:[a-z_][a-z0-9_]*\.)+(?=[A-Z])/g, "$1");
}

/**
 * The fullest name that fits, down to a method's own.
 * @param {TreeNode} node
 * @param {number} room in characters
 * @param {boolean} isMethod
 */
function labelOf(node, room, isMethod) {
  if (node.name.length <= room) return node.name;
  const short = shortName(node);
  return short.length > room && isMethod && !node.frameKinds?.[3]
    ? short.slice(short.lastIndexOf(".") + 1)
    : short;
}

/**
 * How its method ran most often; "thread", which is grey, if that is not known.
 * @param {TreeNode} node
 */
function frameKindOf({ frameKinds = [] }) {
  const most = Math.max(0, ...frameKinds);
  return most ? FRAME_KINDS[frameKinds.indexOf(most)] : "thread";
}

/**
 * Such as ", 80.0% compiled, 20.0% inlined".
 * @param {TreeNode} node
 */
function describeKinds({ frameKinds = [] }) {
  const all = frameKinds.reduce((sum, samples) => sum + samples, 0);
  /** @param {number} samples @param {number} kind */
  const part = (samples, kind) =>
    samples ? `, ${samples < all ? `${percentOf(samples, all)} ` : ""}${FRAME_KINDS[kind]}` : "";
  return frameKinds.map(part).join("");
}

/**
 * From 0.4 to 1, and the same throughout a package.
 * @param {TreeNode} node
 */
function shadeOf(node) {
  const prefix = node.name.slice(0, node.name.length - shortName(node).length);
  return 1 - 0.15 * ([...prefix].reduce((sum, letter) => sum + letter.charCodeAt(0), 1) % 5);
}

/**
 * From -1 for what is gone to 1 for what is new.
 * @param {FigureHeading} figure
 * @param {Weights} whole
 * @param {TreeNode} node
 */
function changeOf(figure, whole, node) {
  const old = figure.byShare ? (node.old * whole.total) / whole.old : node.old;
  return (node.total - old) / (Math.max(node.total, old) || 1);
}

/**
 * @param {FigureHeading} figure
 * @param {Weights} whole
 * @param {TreeNode} node
 */
function describeNode(figure, whole, node) {
  /** @param {number} value */
  const amount = (value) =>
    spell(value, figure.type) + (figure.type === "count" ? ` ${figure.unit}` : "");
  const now = `${amount(node.total)} (${percentOf(node.total, whole.total)})`;
  if (figure.compares) return `${amount(node.old)} (${percentOf(node.old, whole.old)}) → ${now}`;
  const hasOwn = node.self && node.self < node.total && !figure.inverted;
  return hasOwn ? `${now}, itself ${amount(node.self)}` : now;
}

/**
 * What lies under a match, each part counted once.
 * @param {TreeNode} root
 * @param {(node: TreeNode) => boolean} matches
 * @param {(node: TreeNode) => number} weight
 */
function foundWeight(root, matches, weight) {
  let sum = 0;
  const waiting = [...root.children];
  for (let node; (node = waiting.pop());) {
    if (matches(node)) sum += weight(node);
    else waiting.push(...node.children);
  }
  return sum;
}
