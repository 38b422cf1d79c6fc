// The rows of a table that may be a lazy tree: which are open, and fetching what lies below them.
/* global withFlags */
/* exported FIRST_CHILDREN, MORE_CHILDREN, writeOpened, readOpened, linesOf, parentRoute */
"use strict";

const FIRST_CHILDREN = 25;
const MORE_CHILDREN = 100;

/**
 * A row, or what stands for the rest of a level.
 * @typedef {object} Line
 * @property {string} route the row's place at each level, as "0.2.1"
 * @property {number} depth
 * @property {Answer} answer
 * @property {Row | null} row
 * @property {boolean} canOpen
 */

/** @typedef {Map<string, number>} Opened how many children each open route shows */

/**
 * As "0.0_1.2.125": each open row's depth and place, and its children if they are not the first few.
 * @param {Opened} opened
 */
function writeOpened(opened) {
  const words = [...opened.keys()].sort().map((route) => {
    const places = route.split(".");
    const count = opened.get(route) === FIRST_CHILDREN ? [] : [opened.get(route)];
    return [places.length - 1, places.at(-1), ...count].join(".");
  });
  return words.join("_") || "none";
}

/**
 * @param {string} text
 * @returns {Opened}
 */
function readOpened(text) {
  const opened = new Map();
  /** @type {string[]} */
  let places = [];
  for (const [, depth, place, count] of text.matchAll(/(\d+)\.(\d+)(?:\.(\d+))?/g)) {
    places = [...places.slice(0, Number(depth)), place];
    opened.set(places.join("."), Number(count) || FIRST_CHILDREN);
  }
  return opened;
}

/**
 * @typedef {object} Branches
 * @property {(row: Row) => Question | null} below what lists a row's children
 * @property {(question: Question) => Promise<Answer | undefined> | Answer | undefined} askLevel
 * @property {Opened} opened
 * @property {(row: Row, place: number, depth: number) => boolean} [opensItself]
 */

/**
 * The lines of a level and of all that is open below it, in order.
 * @param {Answer} answer
 * @param {Branches} branches
 * @param {string} [parent] its route
 * @param {number} [depth]
 * @returns {Promise<Line[]>}
 */
async function linesOf(answer, branches, parent = "", depth = 0) {
  const { below, askLevel, opened, opensItself } = branches;
  const parts = answer.rows.map(async (row, place) => {
    const route = parent ? `${parent}.${place}` : String(place);
    const question = below(row);
    if (question && opensItself?.(row, place, depth)) opened.set(route, FIRST_CHILDREN);
    const line = { route, depth, answer, row, canOpen: question !== null };
    if (!question || !opened.has(route)) return [line];
    const level = await askLevel(withFlags(question, { top: opened.get(route) }));
    return level ? [line, ...(await linesOf(level, branches, route, depth + 1))] : [line];
  });
  /** @type {Line[]} */
  const lines = (await Promise.all(parts)).flat();
  if (parent && (answer.omitted || !answer.rows.length))
    lines.push({
      route: `${parent}.${answer.rows.length}`,
      depth,
      answer,
      row: null,
      canOpen: false,
    });
  return lines;
}

/** @param {string} route */
function parentRoute(route) {
  return route.replace(/\.?\d+$/, "");
}
