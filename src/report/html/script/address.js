// Keeps what the reader chose in the address, so that Back works and a link shows the same view:
// #section&key=value&key=value
/* exported Setting, readAddress, addressOf, sectionInAddress, goToSection */
"use strict";

/** The key of what was typed last, for as long as nothing else has happened. */
let typedKey = "";
addEventListener("popstate", () => (typedKey = ""));

function readAddress() {
  return [...new URLSearchParams(location.hash.slice(1))];
}

function sectionInAddress() {
  return readAddress().find(([, value]) => !value)?.[0] ?? "";
}

/**
 * @param {string} section
 * @param {[string, string][]} settings those with no value are left out
 */
function addressOf(section, settings) {
  const rest = String(new URLSearchParams(settings.filter(([, value]) => value)));
  return `#${[section, rest].filter(Boolean).join("&")}`;
}

/** @param {string} id */
function goToSection(id) {
  typedKey = "";
  history.pushState(null, "", addressOf(id, readAddress()));
  document.getElementById(id)?.scrollIntoView();
}

/** The choices of one table or drawing, by name. One that was not made is "". */
class Setting {
  /**
   * @param {string} id of its owner
   * @param {() => void} show is called when the address has other choices
   * @param {AbortSignal} [signal] says that its owner has left the page
   */
  constructor(id, show, signal) {
    this.prefix = `${id}.`;
    this.shown = this.all();
    this.refresh = () => {
      if (this.shown === this.all()) return;
      this.shown = this.all();
      show();
    };
    addEventListener("popstate", this.refresh, { signal });
  }

  all() {
    return JSON.stringify(readAddress().filter(([key]) => key.startsWith(this.prefix)));
  }

  /** @param {string} name */
  get(name) {
    return new Map(readAddress()).get(this.prefix + name) ?? "";
  }

  /**
   * @param {Record<string, string>} choices
   * @param {boolean} [isTyped] so that a word takes one step of Back, and not one for each letter
   */
  set(choices, isTyped) {
    const settings = new Map(readAddress());
    for (const [name, value] of Object.entries(choices)) settings.set(this.prefix + name, value);
    const address = addressOf(sectionInAddress(), [...settings]);
    if (address === (location.hash || "#")) return;
    const key = isTyped ? this.prefix : "";
    history[key && key === typedKey ? "replaceState" : "pushState"](null, "", address);
    typedKey = key;
    this.refresh();
  }
}
