// The list of views. A report that has no view of its own gets an entry from api/about.
/* global element, served, reportNamed, fileHas, part, showTyped, viewAddress, reportAddress,
   anchor */
/* exported firstView, buildNavigation, showMenu, markNavigation */
"use strict";

/** Reports that another view shows. */
const SHOWN_ELSEWHERE = [
  "problems",
  "dominators",
  "histogram",
  "threads",
  "locks",
  "queues",
  "locals",
  "thread-locals",
  "loaders",
  "jars",
  "duplicate-classes",
  "sites",
  "methods",
  "timeline",
  "times",
  "leaks",
];
/** The entry that stands for a view without one. @type {Record<string, string>} */
const PARENT_VIEWS = { class: "classes", thread: "threads", site: "sites" };

function firstView() {
  if (fileHas("histogram")) return "problems";
  if (fileHas("call-tree")) return "flame";
  return fileHas("threads") && !fileHas("methods", "times") ? "threads" : "reports";
}

/** @returns {[title: string, links: HTMLElement[]][]} */
function navigationGroups() {
  /** @param {string} view @param {string} title @param {string} needs a report */
  const entry = (view, title, needs) =>
    fileHas(needs) ? [anchor(viewAddress(view), "", title)] : [];
  /** @param {string} name */
  const report = (name, title = reportNamed(name)?.title ?? "") =>
    fileHas(name) ? [anchor(reportAddress({ name }), "", title)] : [];
  const others = served.reports.filter(
    ({ name, argument }) => !argument && !SHOWN_ELSEWHERE.includes(name),
  );
  const comparison = served.oldFile ? entry("compare", "What grew", "summary") : [];
  return [
    [
      "",
      [
        ...entry("problems", "Problems", "histogram"),
        ...comparison,
        ...entry("threads", "Threads", "threads"),
        ...entry("sql", "SQL", "summary"),
      ],
    ],
    [
      "Heap",
      [
        ...entry("tree", "Dominator tree", "retains"),
        ...entry("classes", "Classes", "histogram"),
        ...report("leaks"),
        ...entry("loaders", "Loaders and jars", "loaders"),
      ],
    ],
    [
      "Profile",
      [
        ...entry("flame", "Flame graph", "call-tree"),
        ...report("methods", "Methods"),
        ...report("timeline"),
        ...report("times"),
        ...entry("sites", "Allocation sites", "sites"),
      ],
    ],
    [
      "More",
      [
        ...others.flatMap(({ name }) => report(name)),
        ...entry("reports", "All reports", "summary"),
      ],
    ],
  ];
}

function buildNavigation() {
  for (const [title, links] of navigationGroups())
    if (links.length) part("views").append(title && element("h2", "", title), ...links);
  part("menu").addEventListener("click", () => showMenu(part("menu").ariaExpanded !== "true"));
  addEventListener(
    "click",
    ({ target }) => part("menu").contains(/** @type {Node} */ (target)) || showMenu(false),
  );
}

/** @param {boolean} isOpen on a narrow screen, where it is not always in view */
function showMenu(isOpen) {
  part("menu").ariaExpanded = String(isOpen);
  part("views").classList.toggle("open", isOpen);
}

/** @param {Visit} visit */
function markNavigation(visit) {
  const { view } = visit;
  const address =
    view === "report"
      ? reportAddress({ name: visit.get("name") })
      : viewAddress(PARENT_VIEWS[view] ?? view);
  for (const link of part("views").querySelectorAll("a"))
    link.ariaCurrent = link.hash === address ? "page" : null;
  showTyped(
    /** @type {HTMLInputElement} */ (part("search-box")),
    view === "search" ? visit.get("for") : "",
  );
}
