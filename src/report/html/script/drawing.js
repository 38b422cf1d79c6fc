// Draws a tree as a flame graph or a treemap, to search and move in by mouse or keyboard.
/* global element, spell, percentOf, matcher, flameLayout, treemapLayout, labelOf, shadeOf, changeOf,
   describeNode, foundWeight, fieldName, wholeOf, button, FRAME_KINDS, frameKindOf, describeKinds */
/* exported Drawing */
"use strict";

const KEYS_HELP = "Arrow keys move, Enter zooms, Backspace goes back, Escape shows all.";
/** Boxes are made only this near the view, in pixels: a deep graph may have tens of thousands. */
const NEAR = 600;
/** A narrower box gets a plain colour and no edges, which is much quicker to draw. */
const THIN = 4;
/** The reader's choice, which holds from one drawing to the next. */
let coloursByOwner = false;

/** A subclass says what zooming does, and puts the parts on the page. */
class Drawing {
  /**
   * @param {FigureHeading} figure
   * @param {TreeNode} tree
   */
  constructor(figure, tree) {
    this.figure = figure;
    this.tree = tree;
    this.whole = wholeOf(figure, tree);
    this.hasStacks = figure.name !== "retained";
    /** Of what is drawn: the tree, or the tree turned around. */
    this.root = this.tree;
    this.zoomed = this.root;
    this.chosen = this.root;
    this.showsOld = false;
    /** Its weights are of a range, while its frames' kinds are of all the time. */
    this.isInRange = false;
    this.coloursByKind = Boolean(figure.frameKinds) && !coloursByOwner;
    this.keys = element("ul", "legend");
    /** @type {((node: TreeNode) => boolean) | null} */
    this.search = null;
    /** @type {Map<TreeNode, Box>} */
    this.boxes = new Map();
    /** @type {Map<TreeNode, HTMLElement>} */
    this.drawn = new Map();
    /** @type {WeakMap<EventTarget, TreeNode>} */
    this.nodeOf = new WeakMap();
    this.width = 0;
    /** Of a treemap. A flame graph is as high as its stacks. */
    this.height = 460;
    this.found = element("output");
    this.status = element("output", "status");
    this.canvas = element("div", "canvas");
    this.view = element("div", "view", this.canvas);
    Object.assign(this.view, {
      tabIndex: 0,
      role: "application",
      ariaLabel: `${figure.title}. ${KEYS_HELP}`,
    });
    this.listen();
    new ResizeObserver(() => {
      if (this.canvas.clientWidth !== this.width) requestAnimationFrame(() => this.draw());
    }).observe(this.canvas);
  }

  /** @param {TreeNode} node */
  weight = (node) => (this.showsOld ? node.old : node.total);

  /** @param {TreeNode} node */
  zoom(node) {
    this.choose(node);
  }

  zoomOut() {
    this.zoom(this.zoomed.parent ?? this.root);
  }

  showAll() {
    this.zoom(this.root);
  }

  /**
   * @param {TreeNode} node
   * @returns {(Node | string)[]}
   */
  statusOf(node) {
    return [element("code", "", node.name), " ", this.describe(node)];
  }

  /** @param {string} text */
  searchFor(text) {
    const matches = matcher(text);
    /** @param {TreeNode} node */
    const isFound = ({ name, parent }) =>
      matches(this.hasStacks || !parent ? name : `${name} ${fieldName(parent.name, name)}`);
    this.search = text ? isFound : null;
  }

  colourSwitch() {
    const text = this.coloursByKind ? "Colour by owner" : "Colour by kind";
    const flip = button("link", text, () => {
      coloursByOwner = this.coloursByKind;
      this.coloursByKind = !coloursByOwner;
      this.legend().querySelector("button")?.focus();
      this.draw();
    });
    return element("li", "switch", flip);
  }

  /** Brings the legend up to date. */
  legend() {
    const { compares, byShare, kinds, omitted, frameKinds } = this.figure;
    const keys = this.coloursByKind
      ? FRAME_KINDS.map((kind) => [kind, kind])
      : compares
        ? [
            ["more", byShare ? "larger share" : "grew"],
            ["less", byShare ? "smaller share" : "shrank"],
          ]
        : [
            ["application", "application"],
            ["library", "JDK and common libraries"],
          ];
    if (!compares && kinds?.includes(2)) keys.push(["class", "class of the object"]);
    const items = keys.map(([kind, text]) => element("li", kind, text));
    const note = omitted ? `Smallest parts omitted: ${spell(omitted, "count")}. ` : "";
    const age = this.coloursByKind && this.isInRange ? "Colours are of the whole time. " : "";
    const tables = this.isInRange ? "The tables stay whole. " : "";
    if (frameKinds) items.push(this.colourSwitch());
    this.keys.replaceChildren(
      ...items,
      element("li", "plain", `${note}${age}${tables}Click to zoom.`),
    );
    return this.keys;
  }

  listen() {
    /** @param {Event} event */
    const nodeAt = (event) => event.target && this.nodeOf.get(event.target);
    this.canvas.addEventListener("click", (event) => {
      const node = nodeAt(event);
      if (node === this.zoomed) this.zoomOut();
      else if (node) this.zoom(node);
    });
    this.canvas.addEventListener("mousemove", (event) => this.choose(nodeAt(event) || this.zoomed));
    this.canvas.addEventListener("mouseleave", () => this.choose(this.zoomed));
    this.view.addEventListener("scroll", () => this.drawNear(), { passive: true });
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
    const isDrawn = (node) => this.boxes.has(node);
    const siblings = chosen.parent?.children.filter(isDrawn) ?? [];
    const place = siblings.indexOf(chosen);
    if (key === "Enter" || key === " ") this.zoom(chosen);
    else if (key === "Backspace") this.zoomOut();
    else if (key === "Escape") this.showAll();
    else if (key === "ArrowDown") this.choose(chosen.children.find(isDrawn));
    else if (key === "ArrowUp") this.choose(chosen.parent);
    else if (key === "ArrowLeft") this.choose(siblings[place - 1]);
    else if (key === "ArrowRight") this.choose(siblings[place + 1]);
    else return false;
    return true;
  }

  /** @param {TreeNode | null | undefined} node */
  choose(node) {
    const box = node && this.boxes.get(node);
    if (!box) return;
    if (!this.drawn.has(node)) this.canvas.append(this.drawBox(box));
    this.drawn.get(this.chosen)?.classList.remove("chosen");
    this.drawn.get(node)?.classList.add("chosen");
    this.chosen = node;
    this.status.replaceChildren(...this.statusOf(node));
  }

  /**
   * Turned around, a node is a sum of parts, and the omitted ones might have added to it.
   * @param {TreeNode} node
   */
  describe(node) {
    const mayLack = this.figure.omitted && this.root !== this.tree && node.name !== this.tree.name;
    const kinds = this.root === this.tree && !this.isInRange ? describeKinds(node) : "";
    return (mayLack ? "at least " : "") + describeNode(this.figure, this.whole, node) + kinds;
  }

  /** @param {Box} box */
  drawBox({ node, depth, x, y, width, height }) {
    const { figure } = this;
    const size = figure.kind === "treemap" ? `  ${spell(node.total, figure.type)}` : "";
    const isMethod = this.hasStacks && node.kind !== "thread";
    const hasRoom = width >= 28 && height >= 14;
    const label = hasRoom ? labelOf(node, (width - 4) / 7 - size.length, isMethod) + size : "";
    const change = figure.compares ? changeOf(figure, this.whole, node) : 0;
    const made = element(
      "div",
      figure.compares
        ? change > 0
          ? "more"
          : "less"
        : this.coloursByKind
          ? frameKindOf(node)
          : node.kind,
      label,
    );
    const place = `left:${x}px;top:${y}px;width:${width}px;height:${height}px`;
    if (width < THIN && !figure.compares) {
      made.classList.add("thin");
      made.style.cssText = place;
    } else {
      const flameShade = this.coloursByKind ? 0.6 + 0.4 * shadeOf(node) : shadeOf(node);
      const shade = figure.kind === "flame" ? flameShade : [0.75, 0.5][depth % 2];
      made.style.cssText = `${place};--strength:${figure.compares ? Math.abs(change) : shade}`;
    }
    made.title = `${node.name}\n${this.describe(node)}`;
    made.classList.toggle("found", node !== this.root && Boolean(this.search?.(node)));
    this.nodeOf.set(made, node);
    this.drawn.set(node, made);
    return made;
  }

  /** In deep stacks, the widest match may lie far below the view. */
  scrollToFound() {
    const found = [...this.boxes.values()].filter(({ node }) => node.parent && this.search?.(node));
    const top = found.sort((a, b) => b.width - a.width)[0]?.y ?? 0;
    const height = this.view.clientHeight;
    this.view.scrollTop = top < 0.9 * height ? 0 : top - height / 2;
    this.drawNear();
  }

  drawFound() {
    const { search, tree, figure } = this;
    const sum = search ? foundWeight(tree, search, this.weight) : 0;
    const whole = this.showsOld ? this.whole.old : this.whole.total;
    const share = `${spell(sum, figure.type)} (${percentOf(sum, whole)})`;
    const unseen = figure.omitted
      ? `. The ${spell(figure.omitted, "count")} omitted parts were not searched`
      : "";
    this.found.value = search ? (sum ? `Found in ${share}` : "Not found") + unseen : "";
    this.canvas.classList.toggle("searching", search !== null);
  }

  drawNear() {
    const { scrollTop, clientHeight } = this.view;
    const made = document.createDocumentFragment();
    for (const box of this.boxes.values()) {
      const isNear =
        box.y > scrollTop - NEAR && box.y < scrollTop + Math.max(clientHeight + NEAR / 4, NEAR);
      if (isNear && !this.drawn.has(box.node)) made.append(this.drawBox(box));
    }
    this.canvas.append(made);
  }

  draw() {
    this.width = this.canvas.clientWidth;
    const layout = this.figure.kind === "treemap" ? treemapLayout : flameLayout;
    const boxes = layout(this.zoomed, this.width, this.weight, this.height);
    this.drawn.clear();
    this.boxes = new Map(boxes.map((box) => [box.node, box]));
    this.canvas.replaceChildren();
    this.canvas.style.height = `${boxes.reduce((most, box) => Math.max(most, box.y + box.height), 0)}px`;
    this.drawNear();
    this.drawFound();
    this.choose(this.boxes.has(this.chosen) ? this.chosen : this.zoomed);
  }
}
