// Making elements. All text goes into the page as text, never as markup.

export const INK = "#1b1f24";

export const byId = (id) => document.getElementById(id);
export const minus = (text) => String(text).replace(/(^|,)-/g, "$1−");
export const digits = (value, count) => minus(Number(value.toPrecision(count)));
export const capital = (text) => text[0].toUpperCase() + text.slice(1);

export function element(tag, content = [], properties = {}) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...[content].flat());
  return made;
}

/** The colour at a place from 0 to 1 along a list of colours. */
export function colourAt(stops, place) {
  return stops[Math.round(Math.min(1, Math.max(0, place)) * (stops.length - 1))];
}

/** Fill a select with [value, words], and return the value chosen: `wanted`, or else `usual`. */
export function offer(select, choices, wanted, usual = choices[0]?.[0]) {
  const chosen = choices.find(([value]) => String(value) === wanted)?.[0] ?? usual;
  select.replaceChildren(...choices.map(([value, words]) => new Option(words, value, false, value === chosen)));
  return chosen;
}

/** Show a figure's explorer, and fold away the picture that stood in for it. */
export function reveal(name) {
  byId(name).querySelector(".explorer").hidden = false;
  byId(name).querySelector(".print")?.removeAttribute("open");
}

/** Scroll a box, and never the page, until a row of its table is in view and clear of any head. */
export function keepInView(box, row) {
  const { top, bottom } = row.getBoundingClientRect();
  const upper = box.querySelector("thead")?.getBoundingClientRect().bottom ?? box.getBoundingClientRect().top;
  const lower = box.getBoundingClientRect().top + box.clientHeight;
  box.scrollTop += top < upper ? top - upper : Math.max(0, Math.ceil(bottom - lower));
}
