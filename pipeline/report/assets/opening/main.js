// The openings. A *family* is a set of rules, and has a *matrix* game for each first prize or, where
// the prizes lie face up, for each of their orders.

import { openingTable, payoffTable } from "opening/tables.js";
import { choose, chosen, watch } from "page/address.js";
import { showQuery } from "page/commands.js";
import { byId, capital, keepInView, minus, offer, reveal } from "page/dom.js";

const RULES = ["cards", "objective", "ordering", "ties", "negative", "lead"];
const STEPS = { ArrowUp: -1, ArrowDown: 1, PageUp: -10, PageDown: 10, Home: -Infinity, End: Infinity };
const list = byId("bid-opening");
let shown; // The family, whether with all digits, and the place of the chosen matrix.

/** Each select offers only what the run has for the choices before it. */
function chooseFamily({ families, words }) {
  let left = families;
  for (const key of RULES) {
    const values = [...new Set(left.map((family) => family[key]))];
    if (!words[key]) values.sort((a, b) => a - b);
    const choices = values.map((value) => [value, words[key] ? capital(words[key][value]) : minus(value)]);
    const value = offer(byId(`bid-${key}`), choices, chosen(key), left[0][key]);
    left = left.filter((family) => family[key] === value);
  }
  return left[0];
}

/** The order that was chosen, or else one with the first prize that was. */
function chooseMatrix({ matrices, ordering }) {
  const samePrize = (matrix) => String(matrix.prize) === chosen("prize");
  const places = [
    matrices.findIndex((matrix) => samePrize(matrix) && matrix.prizes === chosen("prizes")),
    matrices.findIndex(samePrize),
    ordering === "shuffled" ? matrices.length - 1 : 0,
  ];
  return places.find((place) => place >= 0);
}

function markRow(at) {
  const focused = list.contains(document.activeElement);
  [...list.tBodies[0].rows].forEach((row, place) => {
    row.classList.toggle("chosen", place === at);
    // Tab stops at one row only, and the arrow keys reach the rest.
    Object.assign(row.querySelector("button"), { tabIndex: place === at ? 0 : -1, ariaPressed: String(place === at) });
  });
  if (focused) list.querySelector(".chosen button").focus({ preventScroll: true });
  keepInView(byId("bid-list"), list.querySelector(".chosen"));
}

function show(data) {
  const family = chooseFamily(data);
  const long = offer(byId("bid-digits"), [["few", "Few"], ["all", "Many, with ranges"]], chosen("digits")) === "all";
  const at = chooseMatrix(family);
  const { matrices, cards } = family;
  const { prize, prizes } = matrices[at];
  if (family !== shown?.family || long !== shown.long) list.replaceChildren(...openingTable(data, family, long));
  byId("bid-list").classList.toggle("short", matrices.length > 8);
  shown = { family, long, at };
  byId("bid-payoffs").replaceChildren(...payoffTable(data, family, matrices[at], long));
  byId("bid-payoffs-title").textContent = family.ordering === "shuffled"
    ? `The payoffs when the first prize is ${minus(prize)}`
    : `The payoffs for the order ${minus(prizes)}`;
  byId("bid-optima").textContent = matrices[at].optima;
  byId("bid-notes").textContent = `${family.notes} ${data.notes}`;
  byId("bid-corner").hidden = !byId("opening").querySelector(".several");
  showQuery("bid-opening-sql", family.openingSql, matrices.length * cards);
  showQuery("bid-payoffs-sql", family.payoffsSql.replaceAll("<prizes>", prizes).replaceAll("<prize>", prize), cards * cards);
  markRow(at);
}

function chooseRow(at, how) {
  const { matrices } = shown.family;
  const { prizes, prize } = matrices[Math.max(0, Math.min(at, matrices.length - 1))];
  choose({ at: "opening", prizes, prize }, how);
}

export function start(data) {
  reveal("opening");
  byId("bid-lead").parentElement.hidden = data.families.every((family) => family.lead === 0);
  byId("bid-negative").parentElement.hidden = data.families.every((family) => family.negative === "highest");
  for (const key of [...RULES, "digits"]) {
    byId(`bid-${key}`).onchange = ({ target }) => choose({ at: "opening", [key]: target.value });
  }
  list.onclick = ({ target }) => {
    const row = target.closest("tbody tr");
    if (row) chooseRow(row.sectionRowIndex);
  };
  list.onkeydown = (event) => {
    if (!(event.key in STEPS)) return;
    event.preventDefault();
    chooseRow(shown.at + STEPS[event.key], { inPlace: event.repeat });
  };
  watch((key) => [...RULES, "digits", "prizes", "prize"].includes(key), () => show(data));
}
