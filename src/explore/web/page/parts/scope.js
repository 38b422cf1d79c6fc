// The range of time and the native frames that a view of a profile is about. They are keys of its
// address, and go with its links to other such views.
/* global readAddress, element, ask, go, anchor, entryBox, switcher, Panel, HeatMap, secondsText */
/* exported rangeKeys, scopeKeys, scopeTools, scopeNotice, heatPanel */
"use strict";

/** @returns {Flags} those of the address */
function rangeKeys() {
  const { from, until } = Object.fromEntries(readAddress());
  return { from, until };
}

/** @returns {Flags} */
function scopeKeys() {
  return { ...rangeKeys(), native: Object.fromEntries(readAddress()).native };
}

/**
 * @param {Visit} visit
 * @param {{range: boolean, native: boolean}} offered
 */
function scopeTools(visit, { range, native }) {
  /** A path holds only within one tree. @param {Flags} keys */
  const other = (keys) => visit.addressWith({ ...keys, at: "" });
  /** @param {string} label @param {string} key @param {string} hint */
  const box = (label, key, hint) => {
    const made = entryBox(label, visit.get(key), (time) => go(other({ [key]: time })), { hint });
    made.classList.add("time");
    return made;
  };
  const frames = switcher("Frames", [
    ["Java", other({ native: "" }), !visit.get("native")],
    ["With native", other({ native: 1 }), Boolean(visit.get("native"))],
  ]);
  return [
    ...(native || visit.get("native") ? [frames] : []),
    ...(range ? [box("From", "from", "start"), box("Until", "until", "end")] : []),
  ];
}

/**
 * For a view that has no tools for them.
 * @param {Visit} visit
 */
function scopeNotice(visit) {
  const { from, until, native } = visit.keys;
  const words = [
    (from || until) && `Only from ${from || "the start"} until ${until || "the end"}.`,
    native && "With native frames.",
  ].filter(Boolean);
  const whole = anchor(visit.addressWith({ from: "", until: "", native: "" }), "link", "Show all");
  return words.length ? element("div", "tools", words.join(" "), whole) : "";
}

/**
 * The whole recording, on which the view's range is selected.
 * @param {Visit} visit
 * @param {string} weight as --call-tree has it; "" for the first
 * @param {Flags} filters
 */
function heatPanel(visit, weight, filters) {
  const panel = new Panel(visit.signal);
  const flags = { figures: 1, top: 1 };
  /** Only the server knows what a typed time means. @param {AbortSignal} signal */
  const askRange = (signal) =>
    visit.get("from") || visit.get("until")
      ? ask({ name: "summary", flags: rangeKeys() }, signal).then(
          ({ range }) => range && { from: range.from_ms, until: range.until_ms },
          () => null, // The view says what is wrong with it.
        )
      : null;
  /** @param {TimeRange | null} range */
  const choose = (range) => {
    const [from, until] = range ? [range.from, range.until].map(secondsText) : [];
    go(visit.addressWith({ from, until, at: "" }));
  };
  panel.load(
    (signal) =>
      Promise.all([
        ask({ name: "timeline", flags: { ...flags, ...filters } }, signal),
        askRange(signal),
      ]),
    ([{ figures }, range]) => {
      const figure = figures?.find((one) => !weight || one.weight === weight);
      if (!figure) return;
      const heat = new HeatMap(figure, choose);
      heat.show(range ?? null);
      panel.body.append(heat.root);
    },
  );
  return panel.root;
}
