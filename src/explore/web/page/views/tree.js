// The dominator tree and its treemap, from the heap or from any row down.
/* global element, views, switcher, retainsGrid, dominatorCrumbs, retainedBy, treemapPanel */
"use strict";

/**
 * @param {Visit} visit
 * @param {Row[]} chain the dominators down to the row in view
 */
function showTree(visit, chain) {
  const { signal } = visit;
  const [at, shows] = [visit.get("at") || "heap", visit.get("shows")];
  const addressAt = (/** @type {string} */ to) => visit.addressWith({ at: to });
  const layouts = [
    ["Both", ""],
    ["Tree", "tree"],
    ["Treemap", "map"],
  ];
  const layout = switcher(
    "Layout",
    layouts.map(([text, key]) => [text, visit.addressWith({ shows: key }), key === shows]),
  );
  const crumbs = dominatorCrumbs(chain, (row) => addressAt(row.open ?? row.id));
  visit.add(element("div", "bar", crumbs, layout));
  const height = shows === "map" ? Math.max(320, innerHeight - 290) : 280;
  if (shows !== "tree")
    visit.add(treemapPanel(signal, { chain, at, height, addressAt, isAlone: shows === "map" }));
  if (shows !== "map") visit.add(retainsGrid(signal, at));
}

views.set("tree", (visit) => {
  const at = visit.get("at");
  visit.setHeading(["Dominator tree"], {
    lead: ["What keeps memory alive. Without a row, all that is below it would be freed."],
  });
  if (!at || at === "heap") showTree(visit, []);
  else visit.start(retainedBy(at), ({ rows }) => showTree(visit, rows));
});
