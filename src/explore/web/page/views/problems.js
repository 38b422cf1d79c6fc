// What the page opens on: the file's totals, and each problem with its evidence and a way on.
/* global element, ask, views, titled, drawnFigure, PAGE_ROWS, viewAddress, reportAddress, anchor,
   span, objectAddress, threadLink, spaced, nextLink, Panel, pathList, foldedStack, namesIn, linked,
   linkedIfQualified, holderLinks, treemapPanel */
"use strict";

/** @param {Row} row */
function problemActions(row) {
  const hasSize = row.id && row.kind === "heap";
  const links = [
    row.next && nextLink(row.next, "side primary"),
    row.id &&
      !row.next?.includes(row.id) &&
      anchor(objectAddress(row.id), "side", "Open the object"),
    hasSize && anchor(viewAddress("tree", { at: row.id }), "side", "What it retains"),
    row.id && anchor(objectAddress(row.id, "referrers"), "side", "Who refers to it"),
  ];
  return element("div", "actions", ...spaced(...links));
}

/**
 * @param {Row} row
 * @param {Column[]} columns
 */
function problemCard(row, columns) {
  const known = namesIn(row, columns);
  /** @param {string} term @param {Content[]} content */
  const fact = (term, ...content) => [element("dt", "", term), element("dd", "", ...content)];
  /** @param {Content[]} words */
  const prose = (words) => element("span", "prose", ...words);
  const facts = element(
    "dl",
    "facts",
    ...(row.holder
      ? fact("Held by", element("b", "", ...holderLinks(row.holder, row, known)))
      : []),
    ...(row.evidence ? fact("Evidence", prose(linked(row.evidence, known))) : []),
    ...(row.advice ? fact("Fix", prose(linkedIfQualified(row.advice))) : []),
    ...(row.steps?.length ? fact("Path", pathList(row)) : []),
    ...(row.frames?.length
      ? fact("Stack", ...spaced(row.thread && threadLink(row.thread), foldedStack(row.frames)))
      : []),
  );
  const heading = element("h2", "", ...linked(row.summary, known));
  const top = element("header", "", span("badge kind", row.kind), heading, problemActions(row));
  return element("article", "problem", top, facts);
}

/**
 * @param {Answer} answer
 */
function problemCards({ rows, columns, remark, omitted }) {
  if (!rows.length)
    return [element("div", "notice calm", element("p", "", ...linkedIfQualified(remark ?? "")))];
  const rest = anchor(reportAddress({ name: "problems" }), "link", `${omitted} more`);
  return [...rows.map((row) => problemCard(row, columns)), omitted ? rest : ""];
}

/** @param {AbortSignal} signal */
function heapMap(signal) {
  const addressAt = (/** @type {string} */ at) => viewAddress("tree", { at });
  return titled(
    "What holds the memory",
    treemapPanel(signal, { chain: [], at: "heap", height: 320, addressAt }),
  );
}

/**
 * The totals go in the heading. Of the verdict, only what the cards do not say is kept.
 * @param {Visit} visit
 * @param {HTMLElement} top
 * @param {HTMLElement} bottom
 */
function addSummary(visit, top, bottom) {
  const panel = new Panel(visit.signal);
  top.append(panel.root);
  panel.load(
    (signal) => ask({ name: "summary", flags: { figures: 1 } }, signal),
    ({ figures }) => {
      const [verdict, totals, bar] = ["verdict", "tiles", "bar"].map((kind) =>
        figures?.find((figure) => figure.kind === kind),
      );
      /** @type {Row[]} */
      const findings = verdict?.rows ?? [];
      const rows = findings.filter(({ topic }) => topic !== "Problem" && topic !== "Heap");
      if (totals) visit.head.append(...drawnFigure(totals, visit.signal));
      if (bar) panel.body.append(...drawnFigure(bar, visit.signal));
      if (rows.length)
        bottom.append(titled("Also", ...drawnFigure({ ...verdict, rows }, visit.signal)));
      if (bar) bottom.append(heapMap(visit.signal)); // A heap whose paths are lost has no bar.
    },
  );
}

views.set("problems", (visit) => {
  const { signal } = visit;
  const [top, bottom] = [element("div"), element("div")];
  visit.setHeading(["Problems"], { lead: ["The likeliest cause comes first."] });
  const question = { name: "problems", flags: { top: PAGE_ROWS } };
  visit.add(
    top,
    new Panel(signal).show(question, (answer) => problemCards(answer)),
    bottom,
  );
  addSummary(visit, top, bottom);
});
