// A drawing whose whole tree is at hand, so that it zooms and turns around without a server.
/* global element, button, searchBox, readNodes, pathTo, shortName, routeTo, follow, invertedTree,
   callersTree, Setting, Drawing */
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
    frame.append(this.tools(), this.trail, this.view, this.status, this.legend());
    this.restore();
  }

  tools() {
    const sides = this.figure.compares ? [this.side] : [];
    const turns = this.hasStacks && !this.figure.inverted ? [this.invert, this.callers] : [];
    return element("div", "tools", this.searchBox, ...sides, ...turns, this.found);
  }

  /** Shows what the address says. */
  restore() {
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
