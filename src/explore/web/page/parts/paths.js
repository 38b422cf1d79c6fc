// The two kinds of chain: a path from a root, and a stack.
/* global element, button, inert, spell, anchor, span, classAddress, frameLink, threadLink,
   objectLink, spaced, counted */
/* exported rootBadge, pathList, frameItem, stackList, folded, tellingFrame, foldedStack */
"use strict";

/** A longer path shows only its ends at first. */
const LONGEST_PATH = 12;
const JDK_FRAME = /^(java|javax|jdk|sun)\./;

/** @param {string} kind */
function rootBadge(kind) {
  return span("badge root", `root: ${kind.replaceAll("_", " ")}`);
}

/** @param {Row} step */
function stepField({ kind, root, field, frame, declared_by: owner }) {
  if (kind === "root") return [rootBadge(root ?? "unknown")];
  if (kind === "built_in_loader") return [rootBadge("built-in loader")];
  if (frame) return [span("faint", "local of "), frameLink(frame)];
  if (!owner) return [span("field", field ?? kind)];
  const link = anchor(
    classAddress(owner, kind === "static" ? "statics" : ""),
    "field",
    inert(field),
  );
  link.title = inert(`${owner}.${field}`);
  return kind === "static" ? [span("faint", "static "), link] : [link];
}

/**
 * @param {Row} step
 * @param {Row} [holder] the link that is to blame
 */
function stepItem(step, holder) {
  const isHolder =
    holder && ["kind", "field", "declared_by", "frame"].every((key) => step[key] === holder[key]);
  const parts = spaced(
    element(
      "span",
      "",
      ...stepField(step),
      ...(isHolder ? [" ", span("badge holder", "holder")] : []),
    ),
    objectLink(step),
    step.thread && element("span", "", '"', threadLink(step.thread, step.id), '"'),
    step.chain && span("badge", `a chain of ${spell(step.folded + 1, "count")}`),
  );
  return element("li", isHolder ? "blamed" : "", ...parts);
}

/** @param {Row} row with `steps`, and perhaps `held_by` */
function pathList({ steps, held_by: holder }) {
  /** @param {Row[]} some */
  const items = (some) => some.map((step) => stepItem(step, holder));
  if (steps.length <= LONGEST_PATH) return element("ol", "path", ...items(steps));
  const [start, end] = [2, steps.length - (LONGEST_PATH - 4)];
  const gap = element("li", "gap");
  gap.append(
    button("link", `Show ${counted(end - start, "more step")}`, () => {
      const middle = items(steps.slice(start, end));
      gap.replaceWith(...middle);
      middle[0].querySelector("a")?.focus();
    }),
  );
  return element("ol", "path", ...items(steps.slice(0, start)), gap, ...items(steps.slice(end)));
}

/** @param {string} frame */
function frameItem(frame) {
  return element("li", JDK_FRAME.test(frame) ? "jdk" : "", frameLink(frame));
}

/** @param {string[]} frames the innermost first */
function stackList(frames) {
  return element("ol", "stack", ...frames.map(frameItem));
}

/**
 * Something long, which is made once it is opened.
 * @param {string} label
 * @param {() => Node} make
 * @param {boolean} [isOpen]
 */
function folded(label, make, isOpen = false) {
  const details = element("details", "", element("summary", "", label));
  const fill = () => details.children.length === 1 && details.append(make());
  details.addEventListener("toggle", fill);
  details.open = isOpen;
  if (isOpen) fill();
  return details;
}

/** @param {string[]} frames */
function tellingFrame(frames) {
  return frames.find((frame) => !JDK_FRAME.test(frame)) ?? frames[0];
}

/**
 * One frame that tells where a stack is, and the rest on request.
 * @param {string[]} frames
 */
function foldedStack(frames) {
  const rest = folded(counted(frames.length, "frame"), () => stackList(frames));
  return element(
    "div",
    "at",
    ...spaced("at", frameLink(tellingFrame(frames)), frames.length > 1 && rest),
  );
}
