// Brings the page to life. Without it, the tables and the verdict still read.
/* global element, button, flipTheme, TableView, Explorer, Chart, heatAlone, goToSection, sectionInAddress */
"use strict";

/** @param {HTMLElement} section */
function titleOf(section) {
  return section.querySelector("h2")?.textContent ?? "";
}

/**
 * @param {string} id
 * @param {string} text
 */
function linkTo(id, text) {
  const link = element("a", "", text);
  link.href = `#${id}`;
  link.addEventListener("click", (event) => {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    goToSection(id);
  });
  return link;
}

/** @param {HTMLElement[]} sections */
function addContents(sections) {
  const links = sections.map((section) => linkTo(section.id, titleOf(section)));
  document.body.prepend(element("nav", "", ...links));
  const markCurrent = () => {
    const passed = sections.filter(
      (section) => section.getBoundingClientRect().top < Math.max(innerHeight / 6, 60),
    );
    links.forEach((link, at) => (link.ariaCurrent = String(at === Math.max(passed.length - 1, 0))));
  };
  addEventListener("scroll", markCurrent, { passive: true });
  markCurrent();
}

function linkFindings() {
  for (const finding of document.querySelectorAll(".verdict [data-report]")) {
    const id = finding.getAttribute("data-report") ?? "";
    const topic = finding.querySelector(".topic");
    if (document.getElementById(id)) topic?.replaceChildren(linkTo(id, topic.textContent ?? ""));
  }
}

/** @param {HTMLElement} frame */
function drawFigure(frame) {
  /** @type {TreeFigure | ChartFigure | HeatFigure} */
  const figure = JSON.parse(frame.querySelector("script")?.textContent ?? "");
  if (figure.kind === "heat") return heatAlone(frame, figure);
  return figure.kind === "chart" ? new Chart(frame, figure) : new Explorer(frame, figure);
}

/** The names of the leak suspects by their ids, so that the dominator tree finds them by name. */
function suspectNames() {
  const rows = [...document.querySelectorAll("#leaks tbody tr")];
  /** @param {Element} row @param {string} cell */
  const textOf = (row, cell) => row.querySelector(cell)?.firstChild?.textContent ?? "";
  return new Map(rows.map((row) => [textOf(row, ".id"), textOf(row, ".name")]));
}

function start() {
  const suspects = suspectNames();
  const sections = [...document.querySelectorAll("section")];
  if (sections.length > 2) addContents(sections);
  document.querySelector("header")?.append(button("theme", "Light / dark", flipTheme));
  linkFindings();
  for (const section of sections)
    for (const table of section.querySelectorAll("table"))
      new TableView(table, section, sections.length === 1, suspects);
  document.querySelectorAll("figure").forEach(drawFigure);
}

try {
  start();
} finally {
  document.documentElement.classList.remove("loading");
}
document.getElementById(sectionInAddress())?.scrollIntoView();
