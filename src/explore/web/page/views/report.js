// Any report as a table, by what api/about says of it; and the views that are little more.
/* global element, inert, spell, served, views, go, showUnknown, shownColumns, entryBox, tabs,
   figuresPanel, PAGE_ROWS, grid, reportAddress, anchor, span, classesAddress, objectLink,
   ownColumn, linkedIfQualified, reportTab, fileHas, scopeTools, heatPanel, viewAddress,
   secondsText, mainLink, columnsNamed */
/* exported capitalised */
"use strict";

/** The flame graph and the treemap have views of their own. */
const DRAWN_ELSEWHERE = [
  "methods",
  "callers",
  "callees",
  "cpu",
  "times",
  "sites",
  "monitors",
  "dominators",
  "call-tree",
  "timeline",
];
/** @type {Record<string, string>} */
const MERGED_ROWS = { threads: "Merge equal stacks", loaders: "Merge like loaders" };

/** @param {string} text */
function capitalised(text) {
  return text[0].toUpperCase() + text.slice(1);
}

/**
 * @param {Visit} visit
 * @param {KnownReport} report
 */
function reportBoxes(visit, { argument, filters, takes_under: takesUnder }) {
  const keys = [...(argument ? ["argument"] : []), ...filters, ...(takesUnder ? ["under"] : [])];
  return keys.map((key) => {
    const label = capitalised(
      key === "argument" ? String(argument).toLowerCase().replace("|", " or ") : key,
    );
    return entryBox(label, visit.get(key), (text) => go(visit.addressWith({ [key]: text })));
  });
}

/**
 * Each interval leads to its flame graph.
 * @param {Visit} visit
 * @param {Question} question
 * @param {HTMLElement[]} tools
 */
function showTimeline(visit, question, tools) {
  const { thread, method, class: type, native } = visit.keys;
  const threadName = thread?.startsWith("=") ? thread.slice(1) : ""; // A flame graph takes no pattern.
  /** @param {Row} row */
  const start = (row) => {
    const [from, until] = [row.start_ms, row.start_ms + row.duration_ms].map(secondsText);
    const keys = { method, thread: threadName, native, from, until };
    return [mainLink(anchor(viewAddress("flame", keys), "", row.start))];
  };
  /** @param {Answer} answer */
  const columns = (answer) => [
    { ...columnsNamed(answer, "start")[0], cell: start },
    ...shownColumns(
      answer.columns.filter(({ name }) => !["start", "bar"].includes(name)),
      answer.rows,
    ),
  ];
  const step = entryBox(
    "Step",
    visit.get("step"),
    (time) => go(visit.addressWith({ step: time })),
    { hint: "250ms" },
  );
  step.classList.add("time");
  visit.add(
    heatPanel(visit, "", { thread, method, class: type, native }),
    grid(visit.signal, { id: "rows", question, tools: [...tools, step], columns, pageRows: 200 }),
  );
}

views.set("report", (visit) => {
  const { name, kind, ...flags } = visit.keys;
  const isDiff = kind === "diff";
  const report = (isDiff ? served.diffReports : served.reports).find((one) => one.name === name);
  if (!report) return showUnknown(visit);
  /** @type {Question} */
  const question = { name, flags, ...(isDiff && { kind: "diff" }) };
  const hasTimes = fileHas("timeline") && !isDiff;
  const tools = [
    ...reportBoxes(visit, report),
    ...scopeTools(visit, {
      range: hasTimes && report.takes_range,
      native: hasTimes && report.takes_native,
    }),
  ];
  visit.setHeading([report.title], { lead: linkedIfQualified(`${capitalised(report.help)}.`) });
  if (report.argument && !flags.argument) return visit.add(element("div", "tools", ...tools));
  if (report.has_figures && !DRAWN_ELSEWHERE.includes(name))
    visit.add(figuresPanel(visit.signal, question));
  if (name === "timeline") return showTimeline(visit, question, tools);
  visit.add(grid(visit.signal, { id: "rows", question, tools, groups: MERGED_ROWS[name] }));
});

views.set("classes", (visit) => {
  visit.setHeading(["Classes"], {
    lead: ["The objects of each class, reachable or not, and what they retain."],
  });
  visit.add(grid(visit.signal, { id: "classes", question: { name: "histogram" } }));
});

views.set("loaders", (visit) => {
  /** @param {Row} row */
  const parts = (row) => [
    row.loaders > 1 && span("times", `${spell(row.loaders, "count")} ×`),
    row.id ? objectLink(row) : span("name", row.class),
    !(row.loaders > 1) &&
      row.classes > 0 &&
      anchor(classesAddress(row.id ?? "boot"), "link", "Classes"),
  ];
  /** @param {Answer} answer */
  const columns = ({ columns: all, rows }) => [
    ownColumn("class", "Loader", parts, { sort_key: "class" }),
    ...shownColumns(
      all.filter(({ name }) => !["class", "id", "loaders"].includes(name)),
      rows,
    ),
  ];
  const loaders = {
    id: "loaders",
    question: { name: "loaders" },
    groups: MERGED_ROWS.loaders,
    columns,
  };
  visit.setHeading(["Loaders and jars"], {
    lead: ["Where the classes came from, and what keeps them loaded."],
  });
  visit.add(
    tabs(visit.signal, [
      ["loaders", "Class loaders", (signal) => grid(signal, loaders)],
      reportTab("jars", "Jars"),
      reportTab("duplicate-classes", "Duplicate classes"),
    ]),
  );
});

views.set("compare", (visit) => {
  if (!served.oldFile) return showUnknown(visit);
  const [summary, ...reports] = served.diffReports.filter((report) => report.is_present !== false);
  /** @param {KnownReport} report @returns {Tab} */
  const tab = ({ name, title, has_figures: hasFigures }) => [
    name,
    title,
    (signal) => [
      grid(signal, {
        id: name,
        question: { kind: "diff", name },
        pageRows: hasFigures ? 15 : PAGE_ROWS,
      }),
      hasFigures ? figuresPanel(signal, { kind: "diff", name }) : "",
    ],
  ];
  visit.setHeading(["What grew"], {
    lead: [`From ${inert(served.oldFile)} to ${inert(served.file)}. Links lead into the second.`],
  });
  visit.add(
    figuresPanel(visit.signal, { kind: "diff", name: summary.name }),
    tabs(visit.signal, reports.map(tab)),
  );
});

views.set("reports", (visit) => {
  const list = element("dl", "list");
  for (const { name, title, help, is_present: isPresent } of served.reports) {
    const link = anchor(reportAddress({ name }), isPresent ? "" : "faint", title);
    list.append(element("dt", "", link), element("dd", "", `${capitalised(help)}.`));
  }
  visit.setHeading(["All reports"], { lead: ["Those that this file has no data for are grey."] });
  visit.add(list);
});
