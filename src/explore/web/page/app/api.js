// What the server is asked and what it answers: see explore/view.h.
/* exported served, LostServer, reportNamed, fileHas, exactly, flagPairs, withFlags, apiPath,
   parseJson, fetchText */
"use strict";

/** @typedef {Record<string, any>} Row */
/** @typedef {Record<string, string | number | null | undefined>} Flags empty ones are left out */
/** @typedef {Node | string} Content */

/**
 * @typedef {object} Column
 * @property {string} name
 * @property {string} type
 * @property {string | null} heading
 * @property {string | null} [names] what its cells lead to
 * @property {string | null} [sort_key]
 * @property {boolean} [is_optional]
 * @property {boolean} [is_change]
 * @property {(row: Row) => Content[]} [cell] a view's own way to show it
 */

/**
 * @typedef {object} Table
 * @property {string} name
 * @property {string} title
 * @property {Column[]} columns
 * @property {Row[]} rows
 * @property {number} offset
 * @property {number} omitted
 * @property {boolean} omitted_is_minimum
 * @property {boolean} is_list
 * @property {boolean} is_tree
 * @property {string | null} note
 * @property {string | null} remark
 * @property {any[] | null} figures
 */

/** @typedef {{kind?: "diff" | "query", name: string, flags?: Flags}} Question */
/** @typedef {Table & {question: Question, command: string, warnings: string[], range?: Row}} Answer */

/**
 * @typedef {object} KnownReport
 * @property {string} name
 * @property {string} title
 * @property {string} help
 * @property {string | null} argument
 * @property {string[]} filters
 * @property {boolean} takes_under
 * @property {boolean} takes_range
 * @property {boolean} takes_native
 * @property {boolean} is_present
 * @property {boolean} has_figures
 */

/** What api/about and api/status said. */
const served = {
  file: "",
  oldFile: "",
  /** @type {KnownReport[]} */
  reports: [],
  /** @type {KnownReport[]} */
  diffReports: [],
};

class LostServer extends Error {}

/** @param {string} name */
function reportNamed(name) {
  return served.reports.find((report) => report.name === name);
}

/** @param {string[]} names whether the file has data for any of these reports */
function fileHas(...names) {
  return names.some((name) => reportNamed(name)?.is_present);
}

/** @param {string} name as a pattern that matches nothing else */
function exactly(name) {
  return name && `=${name}`;
}

/**
 * @param {Flags} flags
 * @returns {[string, string][]}
 */
function flagPairs(flags) {
  return Object.entries(flags).flatMap(([name, value]) => (value ? [[name, String(value)]] : []));
}

/**
 * @param {Question} question
 * @param {Flags} flags
 * @returns {Question}
 */
function withFlags(question, flags) {
  return { ...question, flags: { ...question.flags, ...flags } };
}

/** @param {Question} question */
function apiPath({ kind, name, flags = {} }) {
  const path = kind === "query" ? "query" : `${kind ?? "report"}/${encodeURIComponent(name)}`;
  return `${path}?${new URLSearchParams(flagPairs(flags))}`;
}

/**
 * A double would round a Java long, so the long ones become strings.
 * @param {string} text
 */
function parseJson(text) {
  if (!/\d{16}/.test(text)) return JSON.parse(text);
  /** @param {string} token */
  const quoted = (token) => (/^-?\d{16,}$/.test(token) ? `"${token}"` : token);
  return JSON.parse(text.replace(/"[^"\\]*(?:\\.[^"\\]*)*"|-?\d[\d.eE+-]*/g, quoted));
}

/**
 * @param {string} path under api/
 * @param {RequestInit} [options]
 */
async function fetchText(path, options) {
  let response, text;
  try {
    response = await fetch(`api/${path}`, options);
    text = await response.text();
  } catch (error) {
    throw options?.signal?.aborted ? error : new LostServer("The server does not answer.");
  }
  if (response.ok) return text;
  const sentence = text.startsWith("{") && JSON.parse(text).error;
  throw new Error(sentence || `the server refused, with status ${response.status}`);
}
