// Shows the view that the address names, and puts the reader back where Back leads.
/* global readAddress, sectionInAddress, addressOf, element, inert, ask, served, firstView,
   markNavigation, part, resetCaveats, TYPING_PAUSE, emptyNotice, viewAddress, busyPanels, Panel */
/* exported views, fileName, go, placeOfFocus, focusPlace, showUnknown, startRouter */
"use strict";

/** @typedef {{within: string, selector: string, text: string}} FocusPlace */

/** One showing of a view. */
class Visit {
  /**
   * @param {string} view
   * @param {[string, string][]} keys
   * @param {AbortSignal} signal says that the reader has left
   */
  constructor(view, keys, signal) {
    this.view = view;
    this.keys = Object.fromEntries(keys);
    this.signal = signal;
    this.head = element("header", "head");
    this.root = element("div", `view-${view}`, this.head);
  }

  /** @param {string} name */
  get(name) {
    return this.keys[name] ?? "";
  }

  /** @param {Flags} keys this view's address, with some keys changed */
  addressWith(keys) {
    return viewAddress(this.view, { ...this.keys, ...keys });
  }

  /**
   * @param {Content[]} title
   * @param {{kind?: string, lead?: Content[], facts?: HTMLElement}} [more]
   */
  setHeading(title, { kind, lead, facts } = {}) {
    const heading = element("h1", "", ...title);
    const words = element("div", "words", heading);
    if (kind) words.prepend(element("p", "kind", kind));
    if (lead?.length) words.append(element("p", "lead", ...lead));
    this.head.replaceChildren(words, facts ?? "");
    document.title = `${heading.textContent} · ${fileName(served.file)}`;
  }

  /** @param {Content[]} parts */
  add(...parts) {
    this.root.append(...parts);
  }

  /**
   * For a view that must ask before it can lay itself out.
   * @param {Question} question
   * @param {(answer: Answer) => void} show
   */
  start(question, show) {
    const panel = new Panel(this.signal);
    this.add(panel.root);
    panel.load(
      (signal) => ask(question, signal),
      (answer) => {
        panel.root.remove();
        show(answer);
      },
    );
  }
}

/** Each file of views/ adds its own. @type {Map<string, (visit: Visit) => void>} */
const views = new Map();

let visiting = new AbortController();
let shownAddress = "";

/** @param {string} path */
function fileName(path) {
  return inert(path.slice(path.lastIndexOf("/") + 1));
}

/**
 * @param {string} address
 * @param {boolean} [replaces] so that Back skips the address that was shown
 */
function go(address, replaces) {
  if (replaces) location.replace(address);
  else location.assign(address);
}

/** What has the focus, in a way that outlasts a redrawing. @returns {FocusPlace | null} */
function placeOfFocus() {
  const focused = document.activeElement;
  if (!focused || focused === part("view") || !part("view").contains(focused)) return null;
  const route = focused.closest("tr")?.dataset.route;
  const within = focused.closest("[id]")?.id ?? "view";
  if (route) return { within, selector: `tr[data-route="${route}"]`, text: "" };
  const name = focused.getAttribute("name");
  if (name) return { within, selector: `[name="${CSS.escape(name)}"]`, text: "" };
  if (focused.matches(".view")) return { within, selector: ".view", text: "" };
  return { within, selector: `${focused.tagName}:not(:disabled)`, text: focused.textContent ?? "" };
}

/** @param {FocusPlace} place */
function focusPlace({ within, selector, text }) {
  const around = document.getElementById(within);
  const found = [...(around?.querySelectorAll(selector) ?? [])].find(
    (one) => !text || one.textContent === text,
  );
  const target = found ?? around?.querySelector("tr[tabindex='0']");
  /** @type {HTMLElement | null} */ (target)?.focus({ preventScroll: true });
}

function rememberPlace() {
  if (!busyPanels.size) history.replaceState({ scroll: scrollY, focus: placeOfFocus() }, "");
}

/** @param {{scroll?: number, focus: FocusPlace | null}} place to go to, once the view has loaded */
function returnTo({ scroll, focus }) {
  const restore = () => {
    if (focus && document.activeElement === part("view")) focusPlace(focus);
    if (scroll !== undefined) scrollTo(0, scroll);
  };
  if (busyPanels.size)
    addEventListener("settled", restore, { once: true, signal: visiting.signal });
  else restore();
}

/** A change of keys with a dot is left to the part that owns them. */
function showAddress() {
  const name = sectionInAddress() || firstView();
  const keys = readAddress().filter(([key, value]) => value && !key.includes("."));
  const address = addressOf(name, keys);
  if (address === shownAddress) return;
  const isSameView = shownAddress.split("&")[0] === `#${name}` && !history.state;
  const place = history.state ?? { focus: isSameView && name !== "object" ? placeOfFocus() : null };
  shownAddress = address;
  visiting.abort();
  visiting = new AbortController();
  const visit = new Visit(name, keys, visiting.signal);
  resetCaveats();
  markNavigation(visit);
  part("view").replaceChildren(visit.root);
  if (document.activeElement?.id !== "search-box") part("view").focus({ preventScroll: true });
  scrollTo(0, 0);
  (views.get(name) ?? showUnknown)(visit);
  returnTo(place);
}

/** @param {Visit} visit */
function showUnknown(visit) {
  visit.setHeading(["No such view"]);
  visit.add(emptyNotice("This address names nothing that the explorer can show."));
}

function startRouter() {
  history.scrollRestoration = "manual";
  addEventListener("popstate", showAddress);
  addEventListener("click", rememberPlace, { capture: true });
  let timer = 0;
  addEventListener("scroll", () => {
    clearTimeout(timer);
    timer = setTimeout(rememberPlace, TYPING_PAUSE);
  });
  showAddress();
}
