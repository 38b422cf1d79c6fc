// The whole stacks of a table: see html/stacks.c.
/* global inert */
/* exported Stacks */
"use strict";

class Stacks {
  /** @param {HTMLTableElement} table */
  constructor(table) {
    /** @type {{names: string[], nodes: number[]}} */
    const { names, nodes } = JSON.parse(
      table.querySelector("script")?.textContent ?? '{"names": [], "nodes": []}',
    );
    this.names = names.map(inert);
    this.nodes = nodes;
    /** @param {Event} event */
    const fill = ({ target }) => {
      const callers = target instanceof HTMLElement ? this.callersOf(target) : "";
      if (callers) /** @type {HTMLElement} */ (target).lastElementChild?.replaceChildren(callers);
    };
    table.addEventListener("toggle", fill, { capture: true });
  }

  /**
   * All but the innermost frame, one to a line.
   * @param {HTMLElement | null} stack
   */
  callersOf(stack) {
    const frames = [];
    for (let node = Number(stack?.dataset.stack); node; node -= this.nodes[2 * node])
      frames.push(this.names[this.nodes[2 * node + 1]]);
    return frames.slice(1).join("\n");
  }
}
