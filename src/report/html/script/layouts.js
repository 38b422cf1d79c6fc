// Where a tree's nodes go, in pixels. A parent's box comes before its children's.
/* global pathTo */
/* exported flameLayout, treemapLayout */
"use strict";

/** @typedef {{x: number, y: number, width: number, height: number}} Area */
/** @typedef {Area & {node: TreeNode, depth: number}} Box */
/** @typedef {(zoomed: TreeNode, width: number, weight: (node: TreeNode) => number, height: number) => Box[]} Layout */

const LINE = 19;
const MARGIN = 3;
const SMALLEST = 2;

/**
 * The root is on top, and the last callers of the zoomed node stay in view.
 * @type {Layout}
 */
function flameLayout(zoomed, width, weight) {
  const boxes = pathTo(zoomed)
    .slice(-4)
    .map((node, depth) => ({ node, depth, x: 0, y: depth * LINE, width, height: LINE }));
  const scale = width / weight(zoomed);
  for (let at = boxes.length - 1; at < boxes.length; at++) {
    let { x } = boxes[at];
    const depth = boxes[at].depth + 1;
    for (const node of boxes[at].node.children) {
      const wide = weight(node) * scale;
      if (!(wide >= SMALLEST / 2)) continue;
      boxes.push({ node, depth, x, y: depth * LINE, width: wide, height: LINE });
      x += wide;
    }
  }
  return boxes;
}

/**
 * How many of `sizes`, from `first`, make the strip along `side` with the squarest parts.
 * @param {number[]} sizes areas, the largest first
 * @param {number} first
 * @param {number} side
 */
function stripLength(sizes, first, side) {
  let sum = 0;
  let best = Infinity;
  for (let end = first; end < sizes.length; end++) {
    sum += sizes[end];
    const square = (sum / side) ** 2;
    const worst = Math.max(sizes[first] / square, square / sizes[end]);
    if (worst > best) return end - first;
    best = worst;
  }
  return sizes.length - first;
}

/**
 * Bruls, Huizing and van Wijk's squarified layout. What the sizes do not fill stays empty.
 * @param {number[]} sizes
 * @param {Area} area
 */
function squarify(sizes, area) {
  /** @type {Area[]} */
  const parts = [];
  let { x, y, width, height } = area;
  while (parts.length < sizes.length && width > 0 && height > 0) {
    const side = Math.min(width, height);
    const isColumn = width >= height;
    const strip = sizes.slice(parts.length, parts.length + stripLength(sizes, parts.length, side));
    const thickness = strip.reduce((sum, size) => sum + size, 0) / side;
    let along = 0;
    for (const length of strip.map((size) => size / thickness)) {
      parts.push(
        isColumn
          ? { x, y: y + along, width: thickness, height: length }
          : { x: x + along, y, width: length, height: thickness },
      );
      along += length;
    }
    if (isColumn) [x, width] = [x + thickness, width - thickness];
    else [y, height] = [y + thickness, height - thickness];
  }
  return parts;
}

/** @type {Layout} */
function treemapLayout(zoomed, width, weight, height) {
  const boxes = [{ node: zoomed, depth: 0, x: 0, y: 0, width, height }];
  for (const box of boxes) {
    const inside = {
      x: box.x + MARGIN,
      y: box.y + LINE,
      width: box.width - 2 * MARGIN,
      height: box.height - LINE - MARGIN,
    };
    if (inside.width < LINE || inside.height < LINE) continue;
    const scale = (inside.width * inside.height) / weight(box.node);
    const nodes = box.node.children.filter((node) => weight(node) * scale >= SMALLEST ** 4);
    const sizes = nodes.map((node) => weight(node) * scale);
    squarify(sizes, inside).forEach((area, at) =>
      boxes.push({ ...area, node: nodes[at], depth: box.depth + 1 }),
    );
  }
  return boxes;
}
