// The reader's choices live in the address, after its "#": so a view has a link, and reload and
// Back restore it. The key `at` names the part of the page to scroll to.

import { byId } from "page/dom.js";

const watchers = [];
const choices = () => new URLSearchParams(location.hash.slice(1));

/** The text chosen for a key, or null. It may be anything, since anyone can write a link. */
export const chosen = (key) => choices().get(key);

/** Change some keys, as a step of the history or `inPlace` of the last. Null removes a key. */
export function choose(changes, { inPlace = false } = {}) {
  const next = choices();
  for (const [key, value] of Object.entries(changes)) {
    if (value === null) next.delete(key);
    else next.set(key, value);
  }
  // In full, because a notebook's frame would resolve "#..." against the notebook's address.
  const address = `${location.href.split("#")[0]}#${String(next).replaceAll("%2C", ",").replaceAll("%2F", "/")}`;
  if (address !== location.href) history[inPlace ? "replaceState" : "pushState"]("chosen", "", address);
  redraw();
}

/** Draw now, and whenever a key changes that `isOwn` accepts. */
export function watch(isOwn, draw) {
  const values = () => JSON.stringify([...choices()].filter(([key]) => isOwn(key)));
  watchers.push({ values, draw, drawn: values() });
  draw();
}

/** One drag of a slider is one step of the history. */
export function watchSlider(slider, changes) {
  let dragging = false;
  slider.oninput = () => {
    choose(changes(), { inPlace: dragging });
    dragging = true;
  };
  slider.onchange = () => (dragging = false);
}

/** Go to the chosen part of the page, with the keyboard's focus too. */
export function scrollToChoice() {
  const part = byId(chosen("at") ?? location.hash.slice(1));
  if (!part?.matches("section, article")) return;
  Object.assign(part, { tabIndex: -1 }).focus({ preventScroll: true });
  part.scrollIntoView();
}

function redraw() {
  for (const watcher of watchers.filter(({ values, drawn }) => values() !== drawn)) {
    watcher.drawn = watcher.values();
    watcher.draw();
  }
}

addEventListener("hashchange", () => {
  redraw();
  // Back restores the scrolling by itself, and a link pasted into the address bar does not.
  if (history.state === null) scrollToChoice();
});

// A plain link would wipe out the choices.
for (const link of document.querySelectorAll('a[href^="#"]')) {
  link.onclick = (event) => {
    event.preventDefault();
    const target = link.getAttribute("href").slice(1);
    choose(target.includes("=") ? Object.fromEntries(new URLSearchParams(target)) : { at: target });
    scrollToChoice();
  };
}
