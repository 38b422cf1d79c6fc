// Draws a tree as a flame graph or a treemap, to zoom and search by mouse or keyboard.
/* global element, button, searchBox, spell, percentOf, matcher, flameLayout, treemapLayout,
   readTree, pathTo, shortName, labelOf, shadeOf, changeOf, describeNode, foundWeight */
/* exported Explorer */
"use strict";

const KEYS_HELP = "Arrow keys move, Enter zooms, Backspace goes back, Escape shows all.";

class Explorer {
  /**
   * @param {HTMLElement} frame
   * @param {TreeFigure} figure
   */
  constructor(frame, figure) {
    this.figure = figure;
    this.root = readTree(figure);
    this.zoomed = this.root;
    this.chosen = this.root;
    this.showsOld = false;
    /** @type {((text: string) => boolean) | null} */
    this.search = null;
    /** @type {Map<TreeNode, HTMLElement>} */
    this.drawn = new Map();
    /** @type {WeakMap<EventTarget, TreeNode>} */
    this.nodeOf = new WeakMap();
    this.width = 0;
    this.found = element("output");
    this.status = element("output", "status");
    this.trail = element("div", "trail");
    this.canvas = element("div", "canvas");
    this.view = element("div", "view", this.canvas);
    Object.assign(this.view, {
      tabIndex: 0,
      role: "application",
      ariaLabel: `${figure.title}. ${KEYS_HELP}`,
    });
    frame.append(this.tools(), this.trail, this.view, this.status, this.legend());
    this.listen();
    this.draw();
    new ResizeObserver(() => {
      if (this.canvas.clientWidth !== this.width) requestAnimationFrame(() => this.draw());
    }).observe(this.canvas);
  }

  /** @param {TreeNode} node */
  weight = (node) => (this.showsOld ? node.old : node.total);

  tools() {
    const search = searchBox("Search", `Search: ${this.figure.title}`, (text) => {
      this.search = text ? matcher(text) : null;
      this.draw();
      this.scrollToFound();
    });
    const side = button("side", "Widths: after", () => {
      this.showsOld = !this.showsOld;
      side.textContent = `Widths: ${this.showsOld ? "before" : "after"}`;
      this.zoom(this.weight(this.zoomed) ? this.zoomed : this.root);
    });
    return element("div", "tools", search, ...(this.figure.compares ? [side] : []), this.found);
  }

  legend() {
    const { compares, byShare, kinds, omitted } = this.figure;
    const keys = compares
      ? [
          ["more", byShare ? "larger share" : "grew"],
          ["less", byShare ? "smaller share" : "shrank"],
        ]
      : [
          ["application", "application"],
          ["library", "JDK and common libraries"],
        ];
    if (!compares && kinds.includes(2)) keys.push(["class", "class of the object"]);
    const items = keys.map(([kind, text]) => element("li", kind, text));
    const note = omitted ? `Smallest parts omitted: ${spell(omitted, "count")}. ` : "";
    return element("ul", "legend", ...items, element("li", "plain", `${note}Click to zoom.`));
  }

  listen() {
    /** @param {Event} event */
    const nodeAt = (event) => event.target && this.nodeOf.get(event.target);
    this.canvas.addEventListener("click", (event) => {
      const node = nodeAt(event);
      if (node) this.zoom(node === this.zoomed ? (node.parent ?? node) : node);
    });
    this.canvas.addEventListener("mousemove", (event) => this.choose(nodeAt(event) || this.zoomed));
    this.canvas.addEventListener("mouseleave", () => this.choose(this.zoomed));
    this.view.addEventListener("keydown", (event) => {
      if (event.altKey || event.ctrlKey || event.metaKey || !this.press(event.key)) return;
      event.preventDefault();
      this.drawn.get(this.chosen)?.scrollIntoView({ block: "nearest" });
    });
  }

  /**
   * Whether the key was ours.
   * @param {string} key
   */
  press(key) {
    const { chosen } = this;
    /** @param {TreeNode} node */
    const isDrawn = (node) => this.drawn.has(node);
    const siblings = chosen.parent?.children.filter(isDrawn) ?? [];
    const place = siblings.indexOf(chosen);
    if (key === "Enter" || key === " ") this.zoom(chosen);
    else if (key === "Backspace") this.zoom(this.zoomed.parent ?? this.root);
    else if (key === "Escape") this.zoom(this.root);
    else if (key === "ArrowDown") this.choose(chosen.children.find(isDrawn));
    else if (key === "ArrowUp") this.choose(chosen.parent);
    else if (key === "ArrowLeft") this.choose(siblings[place - 1]);
    else if (key === "ArrowRight") this.choose(siblings[place + 1]);
    else return false;
    return true;
  }

  /** @param {TreeNode | null | undefined} node */
  choose(node) {
    if (!node || !this.drawn.has(node)) return;
    this.drawn.get(this.chosen)?.classList.remove("chosen");
    this.drawn.get(node)?.classList.add("chosen");
    this.chosen = node;
    this.status.replaceChildren(
      element("code", "", node.name),
      " ",
      describeNode(this.figure, this.root, node),
    );
  }

  /** @param {TreeNode} node */
  zoom(node) {
    this.zoomed = this.chosen = node;
    this.view.scrollTop = 0;
    this.draw();
  }

  /** @param {Box} box */
  drawBox({ node, depth, x, y, width, height }) {
    const { figure } = this;
    const size = figure.kind === "treemap" ? `  ${spell(node.total, figure.type)}` : "";
    const isMethod = figure.name !== "retained" && node.kind !== "thread";
    const hasRoom = width >= 28 && height >= 14;
    const label = hasRoom ? labelOf(node, (width - 4) / 7 - size.length, isMethod) + size : "";
    const change = figure.compares ? changeOf(figure, this.root, node) : 0;
    const made = element(
      "div",
      figure.compares ? (change > 0 ? "more" : "less") : node.kind,
      label,
    );
    const shade = figure.kind === "flame" ? shadeOf(node) : [0.75, 0.5][depth % 2];
    const strength = figure.compares ? Math.abs(change) : shade;
    made.style.cssText = `left:${x}px;top:${y}px;width:${width}px;height:${height}px;--strength:${strength}`;
    made.title = `${node.name}\n${describeNode(figure, this.root, node)}`;
    made.classList.toggle("found", node !== this.root && Boolean(this.search?.(node.name)));
    this.nodeOf.set(made, node);
    this.drawn.set(node, made);
    return made;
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

  /** In deep stacks, the widest match may lie far below the view. */
  scrollToFound() {
    const found = [...this.drawn].filter(([, made]) => made.classList.contains("found"));
    found.sort(([a], [b]) => this.weight(b) - this.weight(a));
    const top = found[0]?.[1].offsetTop ?? 0;
    const height = this.view.clientHeight;
    this.view.scrollTop = top < 0.9 * height ? 0 : top - height / 2;
  }

  drawFound() {
    const { search, root, figure } = this;
    const sum = search ? foundWeight(root, (node) => search(node.name), this.weight) : 0;
    const share = `${spell(sum, figure.type)} (${percentOf(sum, this.weight(root))})`;
    this.found.value = !search ? "" : sum ? `Found in ${share}` : "Not found";
    this.canvas.classList.toggle("searching", search !== null);
  }

  draw() {
    this.width = this.canvas.clientWidth;
    const layout = this.figure.kind === "treemap" ? treemapLayout : flameLayout;
    const boxes = layout(this.zoomed, this.width, this.weight);
    this.drawn.clear();
    this.canvas.replaceChildren(...boxes.map((box) => this.drawBox(box)));
    this.canvas.style.height = `${Math.max(...boxes.map((box) => box.y + box.height))}px`;
    this.drawTrail();
    this.drawFound();
    this.choose(this.drawn.has(this.chosen) ? this.chosen : this.zoomed);
  }
}
