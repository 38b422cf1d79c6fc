// A part of a view that waits for the server. It shows that it is busy, can be cancelled, takes
// only its newest answer, and gives that answer's command line and JSON.
/* global element, button, inert, ask, LostServer, withFlags, apiPath, addCaveats, showServerLost,
   anchor, linkedIfQualified */
/* exported busyPanels, asSentence, Panel */
"use strict";

/** A quicker answer comes with no sign of waiting, in milliseconds. */
const PATIENCE = 250;

/** @type {Set<Panel>} */
const busyPanels = new Set();

/** @param {string} text */
function copyButton(text) {
  const copy = button("link", "Copy", async () => {
    const hasWorked = await navigator.clipboard?.writeText(text).then(
      () => true,
      () => false,
    );
    copy.textContent = hasWorked ? "Copied" : "Select it to copy";
  });
  return copy;
}

/** @param {string} message one of the server's, which are written to follow a tool's name */
function asSentence(message) {
  return inert(message.replace(/^[a-z](?=[a-z]* )/, (letter) => letter.toUpperCase()));
}

class Panel {
  /** @param {AbortSignal} signal says that it has left the page */
  constructor(signal) {
    this.signal = signal;
    this.work = new AbortController();
    this.state = element("div", "state");
    this.state.role = "status";
    this.body = element("div", "body");
    this.note = element("p", "note");
    this.sources = element("div", "sources");
    this.command = Object.assign(element("div", "command"), { hidden: true });
    this.root = element(
      "div",
      "panel",
      this.state,
      this.body,
      this.note,
      this.sources,
      this.command,
    );
    /** The parts that an answer fills. @type {HTMLElement[]} */
    this.filled = [this.body, this.note, this.sources, this.command];
  }

  /**
   * @template Result
   * @param {(signal: AbortSignal) => Promise<Result>} fetchAll
   * @param {(result: Result) => void} show
   * @param {() => void} [preview] shows what has come so far, if the rest takes long
   */
  async load(fetchAll, show, preview) {
    this.work.abort();
    const work = (this.work = new AbortController());
    const signal = AbortSignal.any([this.signal, work.signal]);
    const stopWaiting = this.startWaiting(signal, preview);
    const again = () => this.load(fetchAll, show, preview);
    try {
      const result = await fetchAll(signal);
      signal.throwIfAborted();
      showServerLost(false);
      this.state.replaceChildren();
      show(result);
    } catch (error) {
      if (work === this.work && !this.signal.aborted) this.fail(error, again);
    } finally {
      stopWaiting();
      if (work === this.work) this.settle();
    }
  }

  /**
   * Shows one answer.
   * @param {Question} question
   * @param {(answer: Answer) => Content[]} contentOf
   */
  show(question, contentOf) {
    this.load(
      (signal) => ask(question, signal),
      (answer) => {
        this.body.replaceChildren(...contentOf(answer));
        this.cite(answer);
      },
    );
    return this.root;
  }

  /**
   * Gives the function that ends the waiting.
   * @param {AbortSignal} signal
   * @param {() => void} [preview]
   */
  startWaiting(signal, preview) {
    busyPanels.add(this);
    this.root.ariaBusy = "true";
    this.state.replaceChildren();
    const start = Date.now();
    const clock = element("span", "faint");
    clock.ariaHidden = "true";
    const cancel = button("side", "Cancel", () => this.cancel());
    const sign = element("div", "waiting", element("i", "spinner"), "Working", clock, cancel);
    const timer = setInterval(() => {
      clock.textContent = `${Math.floor((Date.now() - start) / 1000) || "<1"} s`;
      if (signal.aborted) return;
      if (!sign.isConnected) this.state.replaceChildren(sign);
      if (!this.body.firstChild) preview?.();
    }, PATIENCE);
    return () => clearInterval(timer);
  }

  settle() {
    this.root.ariaBusy = "false";
    busyPanels.delete(this);
    if (!busyPanels.size) dispatchEvent(new Event("settled"));
  }

  cancel() {
    this.work.abort();
  }

  /**
   * What was shown answered another question, so it goes.
   * @param {unknown} error
   * @param {() => void} again
   */
  fail(error, again) {
    const isCancelled = this.work.signal.aborted;
    const text = isCancelled ? "Cancelled." : asSentence(/** @type {Error} */ (error).message);
    const retry = button("side", "Try again", again);
    const hadFocus = this.root.contains(document.activeElement);
    const kind = isCancelled ? "notice" : "notice failure";
    this.work.abort();
    this.state.replaceChildren(element("div", kind, element("p", "", text), retry));
    for (const one of this.filled) one.replaceChildren();
    if (hadFocus) retry.focus();
    if (error instanceof LostServer) showServerLost(true);
  }

  /**
   * Says where an answer came from, and what to know when reading it.
   * @param {Answer} answer
   */
  cite({ question, command, warnings, note }) {
    addCaveats(warnings);
    const toggle = button("link shows-command", "Command", () => {
      this.command.hidden = !this.command.hidden;
      toggle.ariaExpanded = String(!this.command.hidden);
    });
    toggle.ariaExpanded = String(!this.command.hidden);
    const files = ["JSON", "CSV"].map((format) => {
      const flags = { figures: "", data: "", format: format === "CSV" ? "csv" : "" };
      const link = anchor(`api/${apiPath(withFlags(question, flags))}`, "link", format);
      return Object.assign(link, { target: "_blank", rel: "noreferrer" });
    });
    this.sources.replaceChildren(toggle, ...files);
    this.command.replaceChildren(element("code", "", inert(command)), copyButton(command));
    this.note.replaceChildren(...(note ? linkedIfQualified(note) : []));
  }
}
