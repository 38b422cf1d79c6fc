// Asks each question once. The file never changes, so an answer holds for as long as it is kept.
/* global withFlags, apiPath, parseJson, fetchText */
/* exported ask */
"use strict";

const KEPT_CHARACTERS = 20e6;

/** @type {Map<string, string>} */
const keptAnswers = new Map();
let keptCharacters = 0;

/** @typedef {{text: Promise<string>, stop: AbortController, askers: number}} Asking */
/** A treemap and its tree want the same levels at the same time. @type {Map<string, Asking>} */
const underWay = new Map();

/**
 * @param {string} key
 * @param {string} text
 */
function keepAnswer(key, text) {
  if (keptAnswers.has(key)) return;
  keptAnswers.set(key, text);
  keptCharacters += text.length;
  for (const [oldest, { length }] of keptAnswers) {
    if (keptCharacters <= KEPT_CHARACTERS) break;
    keptAnswers.delete(oldest);
    keptCharacters -= length;
  }
}

/**
 * @param {Question} question
 * @returns {Asking}
 */
function startAsking(question) {
  const stop = new AbortController();
  const body = question.flags?.sql?.toString(); // it may be too long for an address
  const path = `view/${apiPath(withFlags(question, { sql: "" }))}`;
  const text = fetchText(path, { signal: stop.signal, body, method: body ? "POST" : "GET" });
  return { text, stop, askers: 0 };
}

/**
 * The request is cancelled once all who wait for it have left.
 * @param {Question} question
 * @param {AbortSignal} [signal]
 * @returns {Promise<string>}
 */
async function answerText(question, signal) {
  signal?.throwIfAborted();
  const key = apiPath(question);
  const asking = underWay.get(key) ?? startAsking(question);
  underWay.set(key, asking);
  asking.askers++;
  try {
    const text = await new Promise((resolve, reject) => {
      signal?.addEventListener("abort", () => reject(signal.reason));
      asking.text.then(resolve, reject);
    });
    keepAnswer(key, text);
    return text;
  } finally {
    if (--asking.askers === 0) {
      underWay.delete(key);
      asking.stop.abort();
    }
  }
}

/**
 * @param {Question} question
 * @param {AbortSignal} [signal]
 * @returns {Promise<Answer>}
 */
async function ask(question, signal) {
  const text = keptAnswers.get(apiPath(question)) ?? (await answerText(question, signal));
  /** @type {{tables: Table[], command: string, warnings: string[], source: Row}} */
  const { tables, command, warnings, source } = parseJson(text);
  const table = tables.find(({ name }) => name === question.name) ?? tables[0];
  return { ...table, question, command, warnings, range: source?.range };
}
