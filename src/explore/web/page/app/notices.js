// What stands above every view: the file's caveats, and word of a lost server.
/* global element, inert */
/* exported part, addCaveats, resetCaveats, showServerLost */
"use strict";

/** Those of the file itself. A view may add its own. @type {string[]} */
let fileCaveats = [];
/** @type {Set<string>} */
const shownCaveats = new Set();

/** @param {string} id of an element of index.html */
function part(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/** @param {string[]} sentences */
function addCaveats(sentences) {
  for (const sentence of sentences) {
    if (!shownCaveats.has(sentence)) part("caveats").append(element("li", "", inert(sentence)));
    shownCaveats.add(sentence);
  }
}

/** @param {string[]} [sentences] the file's, from now on */
function resetCaveats(sentences = fileCaveats) {
  fileCaveats = sentences;
  shownCaveats.clear();
  part("caveats").replaceChildren();
  addCaveats(sentences);
}

/** @param {boolean} isLost */
function showServerLost(isLost) {
  part("lost").hidden = !isLost;
}
