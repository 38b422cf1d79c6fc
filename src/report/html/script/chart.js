// Lines over time, with the values under the pointer or the arrow keys.
/* global element, spell */
/* exported Chart */
"use strict";

/**
 * @typedef {object} ChartFigure
 * @property {"chart"} kind
 * @property {string} title
 * @property {NumberType} type
 * @property {number[]} times
 * @property {{name: string, values: number[]}[]} series
 */

/**
 * @param {string} tag
 * @param {Record<string, string>} attributes
 */
function svgElement(tag, attributes) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  return made;
}

/**
 * A round number at or above the largest value.
 * @param {ChartFigure} figure
 */
function ceilingOf({ series, type }) {
  const most = Math.max(...series.flatMap((line) => line.values), type === "duration" ? 2e6 : 2);
  if (type === "percent") return Math.max(most, 100);
  if (type === "bytes") return 2 ** Math.ceil(Math.log2(most));
  const step = 2 * 10 ** Math.floor(Math.log10(most / 2));
  return Math.ceil(most / step) * step;
}

/** @param {number} ms */
function clockTime(ms) {
  return new Date(ms).toJSON()?.slice(11, 19) ?? "";
}

class Chart {
  /**
   * @param {HTMLElement} frame
   * @param {ChartFigure} figure
   */
  constructor(frame, figure) {
    const { times, series, type } = figure;
    const last = times.length - 1;
    const top = ceilingOf(figure);
    this.figure = figure;
    this.at = last;
    /** From 0 to 100, across the plot. */
    this.places = times.map((time) => (100 * (time - times[0])) / (times[last] - times[0]));
    this.cursor = svgElement("path", { class: "cursor" });
    this.legend = element("ul", "legend");
    this.legend.ariaLive = "polite";
    const svg = svgElement("svg", { viewBox: "0 0 100 100", preserveAspectRatio: "none" });
    svg.append(
      svgElement("path", { class: "grid", d: "M0 0H100M0 50H100M0 100H100" }),
      this.cursor,
    );
    series.forEach(({ values }, number) => {
      const points = values.map((value, at) => `${this.places[at]},${100 - (100 * value) / top}`);
      this.cursor.after(
        svgElement("polyline", { class: `series-${number}`, points: points.join(" ") }),
      );
    });
    this.plot = element("div", "plot", svg);
    Object.assign(this.plot, {
      tabIndex: 0,
      role: "application",
      ariaLabel: `${figure.title}. Arrow keys move.`,
    });
    const marks = [top, top / 2, 0].map((value) => element("span", "", spell(value, type)));
    const ends = [clockTime(times[0]), `${clockTime(times[last])} UTC`].map((text) =>
      element("span", "", text),
    );
    const axes = [element("div", "marks", ...marks), this.plot, element("div", "ends", ...ends)];
    frame.append(element("div", "axes", ...axes), this.legend);
    this.listen();
    this.show(last);
  }

  listen() {
    /** @param {PointerEvent} event */
    const point = (event) => {
      const { left, width } = this.plot.getBoundingClientRect();
      const distances = this.places.map((place) =>
        Math.abs(place - (100 * (event.clientX - left)) / width),
      );
      this.show(distances.indexOf(Math.min(...distances)));
    };
    this.plot.addEventListener("pointermove", point);
    this.plot.addEventListener("pointerdown", point);
    this.plot.addEventListener("keydown", (event) => {
      const at = this.at + Number(event.key === "ArrowRight") - Number(event.key === "ArrowLeft");
      if (at in this.places) this.show(at);
    });
  }

  /** @param {number} at */
  show(at) {
    const { series, times, type } = this.figure;
    this.at = at;
    this.cursor.setAttribute("d", `M${this.places[at]} 0V100`);
    const items = series.map(({ name, values }, number) =>
      element("li", `series-${number}`, `${name} `, element("b", "", spell(values[at], type))),
    );
    this.legend.replaceChildren(element("li", "plain", `At ${clockTime(times[at])}`), ...items);
  }
}
