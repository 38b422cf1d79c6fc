// All threads, with their locks, queues and locals.
/* global element, spell, fileHas, withFlags, views, shownColumns, tabs, grid, columnsNamed,
   anchor, span, classLink, frameLink, threadLink, objectLink, counted, ownColumn,
   mainLink, Panel, folded, tellingFrame, holderLinks, readAddress, sectionInAddress, addressOf */
/* exported threadsGrid, reportTab */
"use strict";

const LISTED_WAITERS = 2000;

/** @param {Answer} answer whose story the view tells itself, with links */
function withoutStory(answer) {
  return { ...answer, columns: answer.columns.filter(({ name }) => name !== "story") };
}

/** @param {Row} row that stands for several threads, which its id finds */
function sameStackAddress({ id, frames }) {
  const keys = readAddress().filter(([key]) => !key.startsWith("threads."));
  return addressOf(sectionInAddress(), [...keys, ["threads.match", id ?? tellingFrame(frames)]]);
}

/**
 * @param {AbortSignal} signal
 * @param {Flags} [flags]
 */
function threadsGrid(signal, flags) {
  /** @param {Answer} answer */
  const columns = ({ columns: all, rows, question }) => {
    /** @param {Row} row */
    const parts = (row) => [
      threadLink(row.name, row.id),
      row.same_stack > 1 &&
        !question.flags?.data &&
        anchor(
          sameStackAddress(row),
          "badge",
          `+${spell(row.same_stack - 1, "count")} with this stack`,
        ),
      row.monitors && span("faint", row.monitors),
    ];
    const others = shownColumns(all, rows).filter(
      ({ name }) => !["name", "serial", "group"].includes(name),
    );
    return [ownColumn("name", "Thread", parts, { sort_key: "name" }), ...others];
  };
  return grid(signal, {
    id: "threads",
    question: { name: "threads", flags },
    groups: "Merge equal stacks",
    columns,
    adapt: withoutStory,
  });
}

/**
 * @param {string} name
 * @param {string} title
 * @param {Flags} [flags]
 * @returns {Tab | false}
 */
function reportTab(name, title, flags) {
  return (
    fileHas(name) && [
      name,
      title,
      (signal) => grid(signal, { id: name, question: { name, flags } }),
    ]
  );
}

/**
 * People's rows name only a few waiters, so the others are asked for when they are wanted.
 * @param {AbortSignal} signal
 * @param {Answer} answer
 * @param {Row} row
 */
function waitersOf(signal, { question, offset, rows }, row) {
  const one = withFlags(question, { data: 1, offset: offset + rows.indexOf(row), top: 1 });
  /** @param {string} name */
  const item = (name) => element("li", "", threadLink(name));
  /** @param {Answer} whole */
  const list = (whole) => {
    /** @type {string[]} */
    const names = whole.rows[0].waiter_names;
    const rest =
      names.length > LISTED_WAITERS ? `Its JSON has all ${counted(names.length, "name")}.` : "";
    return [element("ul", "stack", ...names.slice(0, LISTED_WAITERS).map(item)), rest];
  };
  return folded(counted(row.waiters, "waiting thread"), () => new Panel(signal).show(one, list));
}

/** @param {AbortSignal} signal */
function locksGrid(signal) {
  /** @param {Answer} answer */
  const columns = (answer) => [
    ownColumn("class", "Lock", (row) => [
      row.deadlock && span("badge alarm", "deadlock"),
      row.id ? mainLink(objectLink(row)) : classLink(row.class),
      element(
        "div",
        "details",
        row.holder ? element("div", "line", "held by ", ...holderLinks(row.holder, row)) : "",
        row.owner_at ? element("div", "line", "its owner is at ", frameLink(row.owner_at)) : "",
        row.waiting_at ? element("div", "line", "most wait at ", frameLink(row.waiting_at)) : "",
        waitersOf(signal, answer, row),
      ),
    ]),
    ...columnsNamed(answer, "owner", "waiters"),
  ];
  return grid(signal, { id: "locks", question: { name: "locks" }, columns, adapt: withoutStory });
}

views.set("threads", (visit) => {
  visit.setHeading(["Threads"], {
    lead: ["Where each thread is, what it waits for, and what only it holds."],
  });
  visit.add(
    tabs(visit.signal, [
      ["threads", "Threads", (signal) => threadsGrid(signal)],
      fileHas("locks") && ["locks", "Locks", locksGrid],
      reportTab("queues", "Queues"),
      reportTab("locals", "Locals", { values: 1 }),
      reportTab("thread-locals", "Thread-locals"),
    ]),
  );
});
