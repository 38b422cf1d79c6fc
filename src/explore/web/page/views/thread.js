// One thread: its locks, and its frames with their locals.
/* global element, fileHas, exactly, withFlags, views, emptyNotice, tiles, amount, tabs,
   viewAddress, reportAddress, anchor, span, classLink, threadLink, objectLink, spaced, counted,
   valueText, retainsGrid, Panel, frameItem, threadsGrid, reportTab */
"use strict";

const STACK_ROWS = 3000;

/** @param {Row} row of --stack */
function lockItem(row) {
  const isOwned = row.kind === "owns";
  const parts = spaced(
    row.deadlock && span("badge alarm", "deadlock"),
    isOwned ? "Owns" : "Waits for",
    row.id ? objectLink(row) : classLink(row.class),
    isOwned && row.waiters > 0 && `with ${counted(row.waiters, "thread")} waiting`,
    ...(!isOwned && row.owner ? ["owned by", threadLink(row.owner, row.owner_id)] : []),
  );
  return element("li", "", ...parts);
}

/** @param {Row} row of --stack */
function localItem(row) {
  const parts = spaced(
    objectLink(row),
    row.owned && span("badge", "only here"),
    valueText(row.value),
  );
  const size = span("size", amount(row.retained_bytes, "bytes") ?? "");
  return element("div", "local", element("span", "", ...parts), size);
}

/** @param {Answer} answer of --stack */
function threadStack({ rows, omitted, question }) {
  const locks = rows.filter(({ kind }) => kind === "owns" || kind === "waits").map(lockItem);
  const list = element("ol", "stack with-locals");
  const outside = element("li", "", span("faint", "Held by the thread, but by no frame"));
  for (const row of rows) {
    if (row.kind === "frame") list.append(frameItem(row.frame));
    if (row.kind !== "local") continue;
    (row.frame ? list.lastElementChild : list.appendChild(outside))?.append(localItem(row));
  }
  const all = reportAddress(withFlags(question, { top: "" }));
  return [
    locks.length ? element("ul", "locks", ...locks) : "",
    list.children.length ? list : emptyNotice("The file has no stack for this thread."),
    omitted
      ? anchor(all, "link", `${counted(omitted, "more frame or local", "more frames and locals")}`)
      : "",
  ];
}

/**
 * @param {Visit} visit
 * @param {Answer} answer of --stack
 */
function showThread(visit, { rows: [thread], question, note }) {
  const name = thread.thread ?? visit.get("name");
  const only = { thread: exactly(name) };
  const flame = anchor(viewAddress("flame", { thread: name }), "link", "Flame graph");
  visit.setHeading([span("name", name || "(no name)")], {
    kind: "Thread",
    lead: spaced(
      thread.state && span("badge", thread.state),
      thread.id && objectLink(thread),
      name && fileHas("call-tree") && flame,
    ),
    facts: tiles([["Retained", amount(thread.retained_bytes, "bytes")]]),
  });
  visit.add(
    tabs(visit.signal, [
      ["stack", "Stack", (signal) => new Panel(signal).show(question, threadStack)],
      thread.retained_bytes > 0 && [
        "retains",
        "Retains",
        (signal) => retainsGrid(signal, thread.id),
      ],
      name !== "" && reportTab("thread-locals", "Thread-locals", only),
      name !== "" && reportTab("monitors", "Waits for monitors", only),
      note !== null && ["others", "Others of this name", (signal) => threadsGrid(signal, only)],
    ]),
  );
}

views.set("thread", (visit) => {
  const flags = {
    argument: visit.get("id") || exactly(visit.get("name")),
    values: 1,
    top: STACK_ROWS,
  };
  visit.setHeading([span("name", visit.get("name"))], { kind: "Thread" });
  visit.start({ name: "stack", flags }, (answer) => showThread(visit, answer));
});
