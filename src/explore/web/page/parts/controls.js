// The small parts that views are made of.
/* global Setting, element, button, searchBox, spell, anchor, linkedIfQualified */
/* exported TYPING_PAUSE, typingBox, showTyped, entryBox, switcher, emptyNotice, titled, tiles,
   amount, breadcrumb, tabs */
"use strict";

/** A box asks the server once the typing has paused for so many milliseconds. */
const TYPING_PAUSE = 200;

/**
 * @param {string} hint
 * @param {AbortSignal | null} signal
 * @param {(text: string) => void} action
 */
function typingBox(hint, signal, action) {
  let timer = 0;
  const box = searchBox(hint, hint, (text) => {
    clearTimeout(timer);
    box.dataset.typing = "yes";
    timer = setTimeout(() => {
      delete box.dataset.typing;
      if (!signal?.aborted) action(text);
    }, TYPING_PAUSE);
  });
  return box;
}

/**
 * Puts what the address says in a box, unless the reader is ahead of it.
 * @param {HTMLInputElement} box
 * @param {string} text
 */
function showTyped(box, text) {
  if (!box.dataset.typing && box.value.trim() !== text) box.value = text;
}

/**
 * A box whose text counts once Enter is pressed, or a suggestion is picked.
 * @param {string} label
 * @param {string} text
 * @param {(text: string) => void} action
 * @param {{hint?: string, suggestions?: Promise<string[]>}} [more]
 */
function entryBox(label, text, action, { hint = "", suggestions } = {}) {
  const box = Object.assign(element("input"), {
    value: text,
    placeholder: hint,
    spellcheck: false,
  });
  const list = element("datalist");
  list.id = `suggested-${label.replace(/\W/g, "")}`;
  box.setAttribute("list", list.id);
  box.name = label;
  box.addEventListener("change", () => box.value.trim() !== text && action(box.value.trim()));
  suggestions?.then(
    (all) => list.append(...all.map((one) => new Option("", one))),
    () => {}, // The box works without them.
  );
  return element("label", "entry", element("span", "", label), box, list);
}

/**
 * Links to views that exclude one another.
 * @param {string} label
 * @param {[text: string, address: string, isCurrent: boolean][]} choices
 */
function switcher(label, choices) {
  const links = choices.map(([text, address, isCurrent]) =>
    Object.assign(anchor(address, "side", text), { ariaCurrent: String(isCurrent) }),
  );
  return Object.assign(element("div", "joined", ...links), { role: "group", ariaLabel: label });
}

/** @param {string} text */
function emptyNotice(text) {
  return element("div", "notice", element("p", "", ...linkedIfQualified(text)));
}

/**
 * @param {string} title
 * @param {Content[]} children
 */
function titled(title, ...children) {
  return element("section", "", element("h2", "", title), ...children);
}

/** @param {[label: string, value: Content | null | undefined | false][]} facts absent ones are left out */
function tiles(facts) {
  const shown = facts.flatMap(([label, value]) =>
    value ? [element("div", "", element("dt", "", label), element("dd", "", value))] : [],
  );
  return element("dl", "tiles", ...shown);
}

/**
 * @param {number | null | undefined} value
 * @param {NumberType} type
 */
function amount(value, type) {
  return typeof value === "number" ? spell(value, type) : null;
}

/** @param {HTMLElement[]} steps from the top down. Of many, the middle ones come on request. */
function breadcrumb(steps) {
  const list = element("ol");
  /** @param {HTMLElement[]} some */
  const show = (some) => list.replaceChildren(...some.map((step) => element("li", "", step)));
  const rest = button("link", `${spell(steps.length - 5, "count")} more`, () => {
    show(steps);
    steps[1].focus();
  });
  show(steps.length > 7 ? [steps[0], rest, ...steps.slice(-4)] : steps);
  return Object.assign(element("nav", "crumbs", list), { ariaLabel: "Breadcrumb" });
}

/** @typedef {[name: string, title: string, make: (signal: AbortSignal) => Content | Content[]]} Tab */

/**
 * Only the chosen tab is made, and leaving it cancels its work.
 * @param {AbortSignal} signal
 * @param {(Tab | false | undefined)[]} wanted absent ones are left out
 */
function tabs(signal, wanted) {
  const all = wanted.filter((tab) => tab !== false && tab !== undefined);
  const body = Object.assign(element("div"), { role: "tabpanel" });
  const setting = new Setting("show", show, signal);
  const buttons = all.map(([tab, title]) =>
    Object.assign(
      button("", title, () => setting.set({ tab })),
      { role: "tab" },
    ),
  );
  const bar = Object.assign(element("div", "tabs", ...buttons), { role: "tablist" });
  let visit = new AbortController();
  let chosen = -1;
  function show() {
    const at = Math.max(
      0,
      all.findIndex(([name]) => name === setting.get("tab")),
    );
    if (at === chosen || !all.length) return;
    chosen = at;
    visit.abort();
    visit = new AbortController();
    buttons.forEach((one, place) =>
      Object.assign(one, { ariaSelected: String(place === at), tabIndex: place === at ? 0 : -1 }),
    );
    body.ariaLabel = all[at][1];
    body.replaceChildren(...[all[at][2](AbortSignal.any([signal, visit.signal]))].flat());
  }
  bar.addEventListener("keydown", ({ key, altKey }) => {
    const step = Number(key === "ArrowRight") - Number(key === "ArrowLeft");
    const next = step && !altKey ? buttons[chosen + step] : null;
    next?.focus();
    next?.click();
  });
  show();
  return element("div", "tabbed", bar, body);
}
