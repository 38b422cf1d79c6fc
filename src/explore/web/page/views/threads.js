// All threads, and one thread with its frames, their locals, and its locks.
/* global element, inert, spell, fileHas, exactly, views, shownColumns, emptyNotice, tiles, amount,
   tabs, grid, viewAddress, anchor, span, threadLink, idLink, objectLink, spaced, counted,
   ownColumn, valueText, retainsGrid, Panel, stackList */
/* exported threadsGrid, reportTab */
"use strict";

/** Of a thread with more, the rest are under Locals. */
const STACK_LOCALS = 500;

/**
 * @param {AbortSignal} signal
 * @param {Flags} [flags]
 */
function threadsGrid(signal, flags) {
  /** @param {Answer} answer */
  const columns = ({ columns: all, rows, question }) => {
    /** @param {Row} row */
    const parts = (row) => [
      threadLink(row.name),
      row.same_stack > 1 &&
        !question.flags?.data &&
        span("badge", `+${spell(row.same_stack - 1, "count")} with this stack`),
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

/**
 * @param {string[]} frames
 * @param {Row[]} locals
 */
function stackWithLocals(frames, locals) {
  const list = stackList(frames);
  for (const row of locals) {
    const parts = spaced(objectLink(row), valueText(row.value));
    const size = span("size", amount(row.retained_bytes, "bytes") ?? "");
    const local = element("div", "local", element("span", "", ...parts), size);
    (list.children[row.depth] ?? list.appendChild(element("li"))).append(local);
  }
  list.classList.add("with-locals");
  return list;
}

/**
 * @param {AbortSignal} signal
 * @param {Row} thread
 */
function threadStack(signal, { name, frames }) {
  if (!frames.length) return emptyNotice("The file has no stack for this thread.");
  if (!fileHas("locals")) return stackList(frames);
  const flags = { thread: exactly(name), values: 1, data: 1, top: STACK_LOCALS };
  return new Panel(signal).show({ name: "locals", flags }, ({ rows, omitted }) => [
    stackWithLocals(frames, rows),
    omitted
      ? element("p", "note", `${counted(omitted, "smaller local")} are only under Locals.`)
      : "",
  ]);
}

/**
 * @param {Visit} visit
 * @param {Answer} answer the threads of that name
 */
function showThread(visit, { rows }) {
  const name = visit.get("name");
  const only = { thread: exactly(name) };
  const thread = rows.length === 1 ? rows[0] : null;
  if (!rows.length) return visit.add(emptyNotice("No thread has this name."));
  const marks = [thread?.state, ...["daemon", "virtual", "ended"].filter((key) => thread?.[key])];
  const hasSamples = fileHas("call-tree") && rows.some((row) => row.samples);
  visit.setHeading([span("name", name)], {
    kind: "Thread",
    lead: spaced(
      ...marks.map((mark) => mark && span("badge", mark)),
      thread?.id && idLink(thread.id),
      thread?.group && `in the group ${inert(thread.group)}`,
      !thread && "Several threads have this name.",
      hasSamples && anchor(viewAddress("flame", { thread: name }), "link", "Flame graph"),
    ),
    facts: tiles([
      ["Retained", amount(thread?.retained_bytes, "bytes")],
      ["Samples", amount(thread?.samples, "count")],
    ]),
  });
  visit.add(
    tabs(visit.signal, [
      thread
        ? ["stack", "Stack", (signal) => threadStack(signal, thread)]
        : ["threads", "Threads", (signal) => threadsGrid(signal, only)],
      reportTab("locks", "Locks", only),
      reportTab("locals", "Locals", { ...only, values: 1 }),
      reportTab("thread-locals", "Thread-locals", only),
      thread?.retained_bytes > 0 && [
        "retains",
        "Retains",
        (signal) => retainsGrid(signal, thread?.id),
      ],
      reportTab("monitors", "Waits for monitors", only),
    ]),
  );
}

views.set("thread", (visit) => {
  const flags = { thread: exactly(visit.get("name")), data: 1, top: 2 };
  visit.setHeading([span("name", visit.get("name"))], { kind: "Thread" });
  visit.start({ name: "threads", flags }, (answer) => showThread(visit, answer));
});
