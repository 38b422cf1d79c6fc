// Finds the names in a sentence, and makes links of them.
/* global inert, reportNamed, viewAddress, reportAddress, anchor, nameLink, classAddress, classLink,
   frameLink, idLink, LINKS */
/* exported namesIn, linked, linkedIfQualified, holderLinks */
"use strict";

const WORD = String.raw`[\p{L}\p{N}_$]`;
const QUOTED = String.raw`"(?<quoted>[^"\n]{1,200})"`;
const FLAG = String.raw`(?<![\w-])--(?<flag>[a-z][a-z-]+)(?: (?<argument>0x[0-9a-f]+)\b)?`;
const ID = String.raw`(?<id>\b0x[0-9a-f]+\b)`;
const NAME = String.raw`(?<name>${WORD}+(?:\.${WORD}+|\.<\w+>|[/+]0x[0-9a-f]+)*(?:\[\])*)`;
const PLACE = String.raw`(?<place>\((?:[^\s()]+\.\w+(?::\d+)?|[A-Z]\w+ [A-Z]\w+)\))`;

/**
 * The names that a row's own columns have. They are found even where they look like plain words.
 * @param {Row} row
 * @param {Column[]} columns
 * @returns {Map<string, string>} what each is the name of
 */
function namesIn(row, columns) {
  const known = new Map();
  for (const part of [...(row.steps ?? []), ...(row.content_classes ?? [])])
    known.set(part.class?.replace(/^class /, ""), "class");
  for (const { name, names } of columns)
    if (names === "class" || names === "thread")
      for (const value of [row[name]].flat()) known.set(value, names);
  return new Map([...known].filter(([name]) => name));
}

/**
 * @param {string} name
 * @param {boolean} isClass the sentence says so
 */
function javaNameLink(name, isClass) {
  const parts = name.split(".");
  const type = parts.findIndex((part) => /^[\p{Lu}$]/u.test(part));
  const looksLikeClass = type === parts.length - 1 && (type > 0 || isClass || name.includes("$"));
  if (looksLikeClass || name.endsWith("[]")) return classLink(name);
  // It may be a field or a method, which only the server can tell.
  return type >= 0 && parts.length > 1 ? nameLink(viewAddress("find", { name }), name) : null;
}

/**
 * @param {RegExpExecArray} match
 * @param {Map<string, string>} known
 * @returns {Content[] | null}
 */
function linkOfMatch({ 0: text, groups = {}, index, input }, known) {
  const { quoted, flag, argument, id, name, place } = groups;
  if (quoted) {
    const view = known.get(quoted) === "thread" ? "thread" : "find";
    return ['"', anchor(viewAddress(view, { name: quoted }), "name", inert(quoted)), '"'];
  }
  if (flag && reportNamed(flag))
    return [anchor(reportAddress({ name: flag, flags: { argument } }), "flag", text)];
  if (flag) return argument ? [`--${flag} `, idLink(argument)] : null;
  if (id) return [idLink(id)];
  if (place) return [frameLink(text)];
  const link =
    LINKS[known.get(text) ?? ""]?.(text) ?? javaNameLink(name, input.endsWith("class ", index));
  return link && [link];
}

/**
 * @param {string} text
 * @param {Map<string, string>} [known] see namesIn
 * @returns {Content[]}
 */
function linked(text, known = new Map()) {
  // A thread's name is no Java name, and one such as "main" may be a mere word.
  const threads = [...known]
    .filter(([name, kind]) => kind === "thread" && /\W/.test(name))
    .map(([name]) => `${name.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&")}(?![\\w-])|`);
  const names = `${QUOTED}|${FLAG}|${threads.join("")}${ID}|(?<![\\w$.@-])${NAME}${PLACE}?`;
  const parts = [];
  let done = 0;
  for (const match of text.matchAll(new RegExp(names, "gu"))) {
    const link = linkOfMatch(match, known);
    if (!link) continue;
    parts.push(inert(text.slice(done, match.index)), ...link);
    done = match.index + match[0].length;
  }
  return [...parts, inert(text.slice(done))];
}

/**
 * Advice and notes speak of code in general, so only a name with its package is of this file.
 * @param {string} text
 */
function linkedIfQualified(text) {
  /** @param {Content} one */
  const isGeneral = (one) => one instanceof Element && !one.matches(".id, .flag, :has(.package)");
  return linked(text).map((one) =>
    typeof one !== "string" && isGeneral(one) ? (one.textContent ?? "") : one,
  );
}

/**
 * A holder leads to the statics or the instances of the class that declares it.
 * @param {string} text
 * @param {Row} row
 * @param {Map<string, string>} [known]
 */
function holderLinks(text, { held_by: link }, known) {
  const name = `${link?.declared_by}.${link?.field}`;
  if (!text.startsWith(name)) return linked(text, known);
  const address = classAddress(link.declared_by, link.kind === "static" ? "statics" : "");
  return [nameLink(address, name), ...linked(text.slice(name.length), known)];
}
