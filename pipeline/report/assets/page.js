// What the explorers share. All text goes into the page as text, never as markup.

const INK = "#1b1f24";
const FONT = { family: getComputedStyle(document.body).fontFamily, size: 13, color: INK };
const PLOT_OPTIONS = { responsive: true, displayModeBar: false, scrollZoom: false };

const byId = (id) => document.getElementById(id);
const minus = (text) => String(text).replace(/(^|,)-/g, "$1−");
const digits = (value, count) => minus(Number(value.toPrecision(count)));
const capital = (text) => text[0].toUpperCase() + text.slice(1);

function element(tag, content = [], properties = {}) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...[content].flat());
  return made;
}

function legendItem(words, style, sign = "") {
  return element("li", [element("span", sign, { className: "swatch", style }), words]);
}

/** The colour at a place from 0 to 1 along a list of [place, colour]. */
function colourAt(stops, place) {
  return stops[Math.round(Math.min(1, Math.max(0, place)) * (stops.length - 1))][1];
}

/** Show a figure's explorer, and fold away the picture that stood in for it. */
function reveal(name) {
  byId(name).querySelector(".explorer").hidden = false;
  byId(name).querySelector(".print").open = false;
}

async function unpack(text) {
  const bytes = Uint8Array.from(atob(text), (letter) => letter.charCodeAt(0));
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
  return new Response(stream).json();
}

for (const button of document.querySelectorAll("button.copy")) {
  button.onclick = () => {
    const command = button.previousElementSibling;
    getSelection().selectAllChildren(command);
    // Where the clipboard is closed to the page, the selection is there to be copied by hand.
    navigator.clipboard?.writeText(command.textContent).catch(() => {});
  };
}

const DATA = await unpack(byId("data").textContent);
