// What the page's scripts share. Text from a dump only ever becomes a text node or an attribute.
/* exported element, button, searchBox, spell, percentOf, matcher */
"use strict";

/** @typedef {"count" | "bytes" | "duration" | "percent"} NumberType */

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
  return type === "percent" ? `${tenths(value)}%` : Math.round(value).toLocaleString("en-US");
}

/**
 * @param {number} part
 * @param {number} whole
 */
function percentOf(part, whole) {
  return spell(whole ? (100 * part) / whole : 0, "percent");
}
