// All threads, with their locks, queues and locals.
/* global spell, fileHas, views, shownColumns, tabs, grid, viewAddress, anchor, span, threadLink,
   ownColumn, tellingFrame */
/* exported threadsGrid, reportTab */
"use strict";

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
        anchor(viewAddress("threads", { "threads.match": tellingFrame(row.frames), "threads.each": 1 }), "badge", `+${spell(row.same_stack - 1, "count")} with this stack`),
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
    adapt: (answer) => ({
      ...answer,
      columns: answer.columns.filter(({ name }) => name !== "story"),
    }),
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

views.set("threads", (visit) => {
  visit.setHeading(["Threads"], {
    lead: ["Where each thread is, what it waits for, and what only it holds."],
  });
  visit.add(
    tabs(visit.signal, [
      ["threads", "Threads", (signal) => threadsGrid(signal)],
      reportTab("locks", "Locks"),
      reportTab("queues", "Queues"),
      reportTab("locals", "Locals", { values: 1 }),
      reportTab("thread-locals", "Thread-locals"),
    ]),
  );
});
