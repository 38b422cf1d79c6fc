// What the page's scripts share. Text from a dump only ever becomes a text node or an attribute.
/* exported element, button, searchBox, flipTheme, spell, percentOf, matcher, inert, fieldName */
"use strict";

/** @typedef {"count" | "bytes" | "duration" | "percent"} NumberType */

const grouped = new Intl.NumberFormat("en-US");

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string} [className]
 * @param {(Node | string)[]} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
function element(tag, className, ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children);
  return made;
}

/**
 * @param {string} className
 * @param {string} text
 * @param {() => void} action
 */
function button(className, text, action) {
  const made = element("button", className, text);
  made.type = "button";
  made.addEventListener("click", action);
  return made;
}

/**
 * @param {string} hint
 * @param {string} label for screen readers
 * @param {(text: string) => void} action
 */
function searchBox(hint, label, action) {
  const box = element("input");
  Object.assign(box, { type: "search", placeholder: hint, ariaLabel: label, spellcheck: false });
  box.addEventListener("input", () => action(box.value.trim()));
  return box;
}

/** Gives the new theme's name. */
function flipTheme() {
  const { dataset } = document.documentElement;
  const isDark = dataset.theme
    ? dataset.theme === "dark"
    : matchMedia("(prefers-color-scheme: dark)").matches;
  return (dataset.theme = isDark ? "light" : "dark");
}

/**
 * Whether a text has all the words of a search, in any case.
 * @param {string} search
 * @returns {(text: string) => boolean}
 */
function matcher(search) {
  const words = search.toLowerCase().split(/\s+/);
  return (text) => {
    const lower = text.toLowerCase();
    return words.every((word) => lower.includes(word));
  };
}

/**
 * Controls would be invisible, or turn the text around.
 * @param {string} name
 */
function inert(name) {
  return name.replace(
    /[\p{Cc}\u2028-\u202E\u2066-\u2069]/gu,
    (control) => `\\u${control.charCodeAt(0).toString(16).toUpperCase().padStart(4, "0")}`,
  );
}

/**
 * A field of the dominator tree as a suspect names it: "Shop.ORDERS", from the labels "class Shop"
 * and "ORDERS java.util.HashMap".
 * @param {string} owner
 * @param {string} label
 */
function fieldName(owner, label) {
  const words = owner.split(/ [("]/)[0].split(" ");
  return `${words.at(-1)}.${label.split(" ")[0]}`;
}

/**
 * As C prints it, which rounds a tie to the even digit.
 * @param {number} value
 */
function tenths(value) {
  return (value % 1 === 0.25 ? value - 0.05 : value).toFixed(1);
}

/**
 * @param {number} value
 * @param {number} step
 * @param {string[]} units
 */
function scaled(value, step, units) {
  let unit = 0;
  for (; Math.abs(value) >= step - 0.05 && unit < units.length - 1; unit++) value /= step;
  return `${unit ? tenths(value) : value.toFixed(0)} ${units[unit]}`;
}

/**
 * A number as the tables spell it.
 * @param {number} value
 * @param {NumberType} type
 */
function spell(value, type) {
  if (type === "bytes") return scaled(value, 1024, ["B", "KiB", "MiB", "GiB", "TiB", "PiB"]);
  if (type === "duration") return value ? scaled(value, 1000, ["ns", "µs", "ms", "s"]) : "0";
  return type === "percent" ? `${tenths(value)}%` : grouped.format(Math.round(value));
}

/**
 * @param {number} part
 * @param {number} whole
 */
function percentOf(part, whole) {
  return spell(whole ? (100 * part) / whole : 0, "percent");
}
