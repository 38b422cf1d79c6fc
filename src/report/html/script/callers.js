// Turns a tree of stacks around, so that a node's children are its callers. The whole of it could be
// far larger than the original, so children are made when they are first asked for.
/* exported invertedTree, callersTree */
"use strict";

/** @typedef {{at: TreeNode, total: number, old: number}} Climber a weight on its way to the root */

const OMITTED_PARTS = "<omitted parts>";

/**
 * @param {Climber[]} climbers
 * @param {TreeNode} parent
 * @returns {TreeNode[]} one for each name
 */
function mergeByName(climbers, parent) {
  /** @type {Map<string, Climber[]>} */
  const groups = new Map();
  for (const climber of climbers) {
    const key = climber.at.kind + climber.at.name;
    if (!groups.get(key)?.push(climber)) groups.set(key, [climber]);
  }
  return [...groups.values()]
    .map((group) => mergedNode(group, parent))
    .sort((a, b) => b.total - a.total);
}

/**
 * @param {Climber[]} climbers
 * @param {TreeNode | null} parent
 * @returns {TreeNode}
 */
function mergedNode(climbers, parent) {
  const { name, kind } = climbers[0].at;
  /** @type {TreeNode[] | undefined} */
  let children;
  /** @param {Climber} climber */
  const climb = ({ at, total, old }) => (at.parent?.parent ? [{ at: at.parent, total, old }] : []);
  return {
    name,
    kind,
    parent,
    total: climbers.reduce((sum, { total }) => sum + total, 0),
    old: climbers.reduce((sum, { old }) => sum + old, 0),
    frameKinds: climbers[0].at.frameKinds?.map((_, kind) =>
      climbers.reduce(
        (sum, { at, total }) => sum + (total * (at.frameKinds?.[kind] ?? 0)) / (at.total || 1),
        0,
      ),
    ),
    self: 0,
    oldSelf: 0,
    get children() {
      return (children ??= mergeByName(climbers.flatMap(climb), this));
    },
  };
}

/**
 * Starts from where the stacks end. What the figure omitted ends in a part of its own.
 * @param {TreeNode} root
 */
function invertedTree(root) {
  /** @type {Climber[]} */
  const ends = [];
  const nodes = [root];
  for (const node of nodes) {
    let [total, old] = [node.total - node.self, node.old - node.oldSelf];
    for (const child of node.children) {
      nodes.push(child);
      [total, old] = [total - child.total, old - child.old];
    }
    if (node.self || node.oldSelf) ends.push({ at: node, total: node.self, old: node.oldSelf });
    if (total > 0 || old > 0)
      ends.push({
        at: {
          ...node,
          name: OMITTED_PARTS,
          kind: "thread",
          frameKinds: [0, 0, 0, 0],
          parent: node,
        },
        total,
        old,
      });
  }
  const top = { ...root };
  top.children = mergeByName(ends, top);
  return top;
}

/**
 * Starts from a method, wherever it is called. Of recursive calls, the outermost counts.
 * @param {TreeNode} root
 * @param {string} name
 */
function callersTree(root, name) {
  /** @type {Climber[]} */
  const calls = [];
  const nodes = [...root.children];
  for (const at of nodes) {
    if (at.name === name) calls.push({ at, total: at.total, old: at.old });
    else nodes.push(...at.children);
  }
  return calls.length ? mergedNode(calls, null) : root;
}
