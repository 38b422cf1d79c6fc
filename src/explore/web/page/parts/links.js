// The addresses of views, and links to whatever has a name.
/* global addressOf, element, inert, spell, fileHas, flagPairs, scopeKeys */
/* exported viewAddress, reportAddress, anchor, span, javaName, nameLink, classAddress,
   objectAddress, classLink, methodLink, frameLink, threadLink, classesAddress, idLink, objectLink,
   classOfRow, LINKS, spaced, counted */
"use strict";

/**
 * A key with a dot is a choice within a view, such as a table's order: see Setting.
 * @param {string} view
 * @param {Flags} [keys]
 */
function viewAddress(view, keys = {}) {
  return addressOf(view, flagPairs(keys));
}

/** @param {Question} question for the generic table */
function reportAddress({ kind, name, flags }) {
  return viewAddress("report", { name, kind, ...flags });
}

/**
 * @param {string} address
 * @param {string} className
 * @param {Content[]} children
 */
function anchor(address, className, ...children) {
  const link = element("a", className, ...children);
  link.href = address;
  return link;
}

/**
 * @param {string} className
 * @param {string} text from a dump
 */
function span(className, text) {
  return element("span", className, inert(text));
}

/**
 * A Java name with its package set apart, which the style dims or hides.
 * @param {string} name
 * @returns {Content[]}
 */
function javaName(name) {
  const [, word = "", prefix = "", rest] =
    /^(class )?((?:[a-z_][a-z0-9_]*\.)+(?=[A-Z$_]))?(.*)$/s.exec(name) ?? [];
  const parts = [
    word && span("faint", word),
    prefix && element("span", "package", prefix, element("wbr")),
  ];
  return [...parts.filter(Boolean), inert(rest)];
}

/**
 * @param {string} address
 * @param {string} name
 */
function nameLink(address, name) {
  const link = anchor(address, "name", ...javaName(name));
  link.title = inert(name);
  return link;
}

/**
 * @param {string} name
 * @param {string} [tab]
 */
function classAddress(name, tab) {
  return viewAddress("class", { name: name.replace(/^class /, ""), "show.tab": tab });
}

/**
 * @param {string} id
 * @param {string} [tab]
 */
function objectAddress(id, tab) {
  return viewAddress("object", { id, "show.tab": tab });
}

/** @param {string} name A stand-in such as "<synchronized>" leads nowhere. */
function classLink(name) {
  return /^<[\w ]+>$/.test(name) ? span("name", name) : nameLink(classAddress(name), name);
}

/** @param {string} name */
function methodLink(name) {
  return nameLink(viewAddress("method", { name, ...scopeKeys() }), name);
}

/** @param {string} frame such as "com.shop.Cart.add(Cart.java:12)" */
function frameLink(frame) {
  const [, method, place] = /^(.*?)(\([^(]*\))?$/s.exec(frame) ?? [];
  const link = methodLink(method);
  if (place) link.append(element("wbr"), span("place", place));
  return link;
}

/**
 * @param {string} name
 * @param {string} [id] of its object, since names repeat
 */
function threadLink(name, id) {
  const text = inert(name || "(no name)");
  return name || id
    ? anchor(viewAddress("thread", { name, id }), "name", text)
    : span("faint", text);
}

/** @param {string} source a loader's id, or a jar's name */
function classesAddress(source) {
  return reportAddress({ name: "classes", flags: { argument: source } });
}

/** @param {string} id A profile has the ids of some objects, but not the objects. */
function idLink(id) {
  return fileHas("histogram") ? anchor(objectAddress(id), "id", id) : span("faint", id);
}

/**
 * An object, as its class and its id.
 * @param {Row} row with `id` and `class`
 */
function objectLink(row) {
  const link = nameLink(objectAddress(row.id), classOfRow(row));
  link.append(" ", span("id", row.id));
  return link;
}

/** @param {Row} row */
function classOfRow(row) {
  return row.class_object ? `class ${row.class_object}` : (row.class ?? "");
}

/**
 * By what a column `names`.
 * @type {Record<string, (name: string) => HTMLElement>}
 */
const LINKS = {
  object: idLink,
  class: classLink,
  method: methodLink,
  frame: frameLink,
  thread: threadLink,
};

/**
 * Words with a space between them. Those that are absent are left out.
 * @param {(Content | null | undefined | false)[]} parts
 * @returns {Content[]}
 */
function spaced(...parts) {
  return parts.flatMap((part) => (part ? [" ", part] : [])).slice(1);
}

/**
 * @param {number} count
 * @param {string} one
 * @param {string} [many]
 */
function counted(count, one, many = `${one}s`) {
  return `${spell(count, "count")} ${count === 1 ? one : many}`;
}
