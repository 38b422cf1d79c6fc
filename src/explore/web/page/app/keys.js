// The keys that work anywhere, and the search box. index.html has the help that lists them.
/* global sectionInAddress, showMenu, part, go, typingBox, viewAddress, busyPanels */
/* exported listenToKeys */
"use strict";

function focusFirstRow() {
  const first = part("view").querySelector("tr[tabindex='0']");
  /** @type {HTMLElement | null} */ (first)?.focus();
  return first !== null;
}

function showHelp() {
  /** @type {HTMLDialogElement} */ (part("help")).showModal();
}

/**
 * Whether the key was ours.
 * @param {string} key
 */
function pressAnywhere(key) {
  const entries = part("views").querySelectorAll("a");
  const commands = /** @type {NodeListOf<HTMLElement>} */ (
    part("view").querySelectorAll(".shows-command")
  );
  if (key === "/") part("search-box").focus();
  else if (key === "?") showHelp();
  else if (key === "f")
    /** @type {HTMLElement | null} */ (part("view").querySelector("[type=search]"))?.focus();
  else if (key === "c") commands.forEach((toggle) => toggle.click());
  else if (key === "u") history.back();
  else if (/^[1-9]$/.test(key)) entries[Number(key) - 1]?.click();
  else if (key === "j") return focusFirstRow();
  else return false;
  return true;
}

/** @param {KeyboardEvent} event */
function onKey(event) {
  const { key } = event;
  const target = /** @type {HTMLElement} */ (event.target);
  if (
    event.defaultPrevented ||
    event.altKey ||
    event.ctrlKey ||
    event.metaKey ||
    target.closest("dialog")
  )
    return;
  if (key === "Escape") {
    showMenu(false);
    for (const panel of busyPanels) panel.cancel();
    return;
  }
  const leadsToRows = key === "ArrowDown" && target.matches("#view, [type=search], [role=tab]");
  if (leadsToRows ? focusFirstRow() : !target.matches("input, textarea") && pressAnywhere(key))
    event.preventDefault();
}

function listenToKeys() {
  /** Typing on makes one step of Back. @param {string} text */
  const search = (text) => {
    const isSearching = sectionInAddress() === "search";
    if (text || isSearching) go(viewAddress("search", { for: text }), isSearching);
  };
  const box = typingBox("Search for a class, thread, method, id or string", null, search);
  box.id = "search-box";
  box.addEventListener("focus", () => box.select());
  box.addEventListener("keydown", ({ key }) => {
    if (key === "Enter" && !box.dataset.typing) focusFirstRow();
  });
  part("finder").prepend(box);
  part("show-help").addEventListener("click", showHelp);
  part("skip").addEventListener("click", () => part("view").focus());
  addEventListener("keydown", onKey);
}
