// Turns the command that a report suggests into a link to the view that shows the same.
/* global reportNamed, viewAddress, reportAddress, anchor, objectAddress */
/* exported nextLink */
"use strict";

/** The view in which a report has a tab of its own. @type {Record<string, string>} */
const TABBED_REPORTS = { threads: "threads", locks: "threads", loaders: "loaders" };

/**
 * @param {string} command quoted as by shell_word in report/wording.c
 * @returns {{reports: KnownReport[], flags: Record<string, string>}}
 */
function readCommand(command) {
  const words = (command.match(/(?:'[^']*'|\\.|[^\s'\\])+/g) ?? []).map((word) =>
    word.replace(/'([^']*)'|\\(.)/g, "$1$2"),
  );
  const reports = [];
  /** @type {Record<string, string>} */
  const flags = {};
  for (let at = 1; at < words.length && words[at] !== "--"; at++) {
    const [, name, value] = /^--([\w-]+)(?:=(.*))?$/s.exec(words[at]) ?? [];
    const report = reportNamed(name);
    if (report) reports.push(report);
    if (report?.argument) flags.argument ??= value ?? words[++at];
    else if (/^(class|method|thread|under|sort|group-by)$/.test(name))
      flags[name] = value ?? words[++at];
  }
  return { reports, flags };
}

/**
 * @param {string} command
 * @param {string} className
 */
function nextLink(command, className) {
  const { reports, flags } = readCommand(command);
  const { name, title } = reports[0] ?? { name: "dominators", title: "What it retains" };
  const { sort, ...rest } = flags;
  /** @param {string} address @param {string} text */
  const link = (address, text) => anchor(address, className, text);
  if (name === "entries") return link(objectAddress(flags.argument, "entries"), "See its entries");
  if (name === "object") return link(objectAddress(flags.argument), "See its fields");
  if (name === "dominators")
    return link(viewAddress("tree", { at: flags.under }), "See what it retains");
  if (name === "stack")
    return link(viewAddress("thread", { name: flags.argument }), "See the thread");
  if (flags.thread && (name === "threads" || name === "locals"))
    return link(viewAddress("thread", { name: flags.thread.replace(/^=/, "") }), "See the thread");
  const keys = { "show.tab": name, [`${name}.sort`]: sort };
  const view = Object.keys(rest).length ? undefined : TABBED_REPORTS[name];
  const address = view
    ? viewAddress(view, keys)
    : reportAddress({ name, flags: { ...rest, "rows.sort": sort } });
  return link(address, `See ${title[0].toLowerCase()}${title.slice(1)}`);
}
