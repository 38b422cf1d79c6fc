// A drawing whose whole tree is at hand, so that it zooms and turns around without a server.
/* global element, button, searchBox, readNodes, pathTo, shortName, routeTo, follow, invertedTree,
   callersTree, Setting, Drawing, HeatMap, treeInRange, wholeOf, spell */
/* exported Explorer */
"use strict";

class Explorer extends Drawing {
  /**
   * @param {HTMLElement} frame
   * @param {TreeFigure} figure
   * @param {AbortSignal} [signal] says that it has left the page
   */
  constructor(frame, figure, signal) {
    super(figure, readNodes(figure)[0]);
    this.setting = new Setting(frame.id, () => this.restore(), signal);
    this.plain = figure;
    this.times = element("div");
    /** @type {HeatMap | undefined} */
    this.heat = undefined;
    this.cut = element("p", "caution");
    /** What the tree in hand was made for. */
    this.scope = "";
    this.trail = element("div", "trail");
    const { setting } = this;
    this.searchBox = searchBox("Search", `Search: ${figure.title}`, (search) =>
      setting.set({ search }, true),
    );
    this.side = button("side", "", () => setting.set({ widths: this.showsOld ? "" : "before" }));
    this.invert = button("side", "Inverted", () =>
      setting.set({ inverted: setting.get("inverted") ? "" : "yes", callers: "", zoom: "" }),
    );
    this.callers = button("side", "Callers", () =>
      setting.set({ callers: setting.get("callers") ? "" : this.zoomed.name, zoom: "" }),
    );
    this.native = button("side", "Native frames", () =>
      setting.set({ native: setting.get("native") ? "" : "yes", callers: "", zoom: "" }),
    );
    const cut = figure.heat ? this.cut : "";
    frame.append(this.times, this.tools(), this.trail, this.view, this.status, this.keys, cut);
    this.restore();
  }

  tools() {
    const sides = this.figure.compares ? [this.side] : [];
    const turns = this.hasStacks && !this.figure.inverted ? [this.invert, this.callers] : [];
    const native = this.plain.native ? [this.native] : [];
    return element("div", "tools", this.searchBox, ...sides, ...turns, ...native, this.found);
  }

  /** @param {HeatFigure | undefined} heat */
  showHeat(heat) {
    if (heat === this.heat?.figure) return;
    /** Routes hold from one range to the next, unless the tree is turned around. @param {TimeRange | null} range */
    const choose = (range) =>
      this.setting.set({
        range: range ? `${range.from}-${range.until}` : "",
        ...(this.root !== this.tree && { zoom: "" }),
      });
    this.heat = heat && new HeatMap(heat, choose);
    this.times.replaceChildren(this.heat?.root ?? "");
  }

  /** Makes the tree anew, if the address has another range or asks for native frames. */
  restoreScope() {
    const { setting, plain } = this;
    const scope = `${setting.get("native")} ${setting.get("range")}`;
    if (scope === this.scope) return;
    this.scope = scope;
    const figure = (setting.get("native") && plain.native) || plain;
    const nodes = readNodes(figure);
    const [from, until] = setting.get("range").split("-").map(Number);
    this.showHeat(figure.heat);
    const range = this.heat && from < until ? { from, until } : null;
    const cells = range && figure.heat?.cells?.slice(...(this.heat?.cellsOf(range) ?? []));
    const cut = cells ? treeInRange(nodes, cells) : 0;
    this.heat?.show(range);
    this.figure = figure;
    this.tree = nodes[0];
    this.isInRange = Boolean(cells);
    this.whole = cells ? { total: this.tree.total, old: 0 } : wholeOf(figure, this.tree);
    this.native.ariaPressed = String(figure !== plain);
    this.cut.textContent = cut
      ? `Of this range, ${spell(cut, figure.type)} of ${spell(this.tree.total, figure.type)} ` +
        "end in omitted parts. A page made with --from and --until has them."
      : "";
    this.legend();
  }

  /** Shows what the address says. */
  restore() {
    this.restoreScope();
    const { setting, tree } = this;
    const method = this.hasStacks ? setting.get("callers") : "";
    const isInverted = this.hasStacks && Boolean(setting.get("inverted"));
    this.root = method ? callersTree(tree, method) : isInverted ? invertedTree(tree) : tree;
    this.showsOld = this.figure.compares && Boolean(setting.get("widths"));
    const zoomed = follow(this.root, setting.get("zoom"));
    this.zoomed = this.chosen = this.weight(zoomed) ? zoomed : this.root;
    this.side.textContent = `Widths: ${this.showsOld ? "before" : "after"}`;
    this.invert.ariaPressed = String(isInverted && !method);
    this.callers.ariaPressed = String(Boolean(method));
    this.callers.disabled = !method && this.zoomed.kind === "thread";
    this.callers.title = this.callers.disabled ? "Zoom to a method first" : "";
    const search = setting.get("search");
    if (this.searchBox.value.trim() !== search) this.searchBox.value = search;
    this.searchFor(search);
    this.view.scrollTop = 0;
    this.draw();
    this.drawTrail();
    this.scrollToFound();
  }

  /** @param {TreeNode} node */
  zoom(node) {
    this.setting.set({ zoom: routeTo(node) });
  }

  drawTrail() {
    const path = this.zoomed === this.root ? [] : pathTo(this.zoomed);
    const steps = path.length > 6 ? [path[0], ...path.slice(-5)] : path;
    /** @param {TreeNode} node */
    const link = (node) =>
      button("link", shortName(node), () => {
        this.zoom(node);
        this.view.focus();
      });
    this.trail.replaceChildren(...steps.map(link));
  }
}
