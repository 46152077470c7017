// The list of openings and the matrix of payoffs, as heat maps. `long` asks for many digits.

import { INK, colourAt, digits, element, minus } from "page/dom.js";

// A matrix has no ranges where they are not sharp.
const weightVaries = ({ least, most }, at) => Boolean(least) && least[at] < most[at];
const costVaries = ({ leastCosts, mostCosts }, at) => Boolean(leastCosts) && leastCosts[at] < mostCosts[at];

function percentage(probability, long) {
  if (probability === 0) return "";
  if (long) return digits(100 * probability, 8);
  const whole = Math.round(100 * probability);
  return whole === 0 ? "<1" : whole === 100 && probability < 1 ? ">99" : String(whole);
}

function heatCell(text, colour) {
  const [red, green, blue] = colour.match(/\w\w/g).map((hex) => parseInt(hex, 16));
  const ink = 0.299 * red + 0.587 * green + 0.114 * blue > 135 ? INK : "white";
  return element("td", text, { style: `background: ${colour}; color: ${ink}` });
}

const shareCell = ({ shares }, probability, long) => heatCell(percentage(probability, long), colourAt(shares, probability ** 0.7));

/** Mark a cell whose number differs among the optima, and with many digits say how far. */
function markRange(cell, least, most, long) {
  cell.classList.add("several");
  if (long) cell.append(element("small", `${digits(least, 6)} to ${digits(most, 6)}`));
}

function head(corner, across, bids, last = []) {
  const tall = (text, className) => element("th", text, { rowSpan: 2, className });
  return element("thead", [
    element("tr", [tall(corner, "first"), element("th", across, { colSpan: bids.length }), ...last.map((text) => tall(text, "cost"))]),
    element("tr", bids.map((bid) => element("th", String(bid)))),
  ]);
}

const rowHead = (content) => element("th", content, { scope: "row", className: "first" });

export function openingTable(data, { ordering, bids, matrices }, long) {
  const shuffled = ordering === "shuffled";
  const row = (matrix) => element("tr", [
    rowHead(element("button", minus(shuffled ? matrix.prize : matrix.prizes), { type: "button" })),
    ...matrix.mine.map((probability, at) => {
      const cell = shareCell(data, probability, long);
      if (weightVaries(matrix, at)) markRange(cell, 100 * matrix.least[at], 100 * matrix.most[at], long);
      return cell;
    }),
  ]);
  return [head(shuffled ? "First prize" : "Order of the prizes", "My first bid", bids), element("tbody", matrices.map(row))];
}

export function payoffTable(data, { bids }, matrix, long) {
  const reach = Math.max(1e-9, ...matrix.payoffs.flat().map(Math.abs));
  const write = (payoff) => minus(long ? payoff : Number(payoff.toFixed(reach < 10 ? 2 : 1)) + 0);
  const payoffCell = (payoff) => heatCell(write(payoff), colourAt(data.balances, 0.5 + payoff / reach / 2));
  const costCell = (cost, at) => {
    const cell = element("td", cost ? digits(cost, long ? 8 : 2) : "none", { className: "cost" });
    if (costVaries(matrix, at)) markRange(cell, matrix.leastCosts[at], matrix.mostCosts[at], long);
    return cell;
  };
  const row = (bid, at) => element("tr", [rowHead(String(bid)), ...matrix.payoffs[at].map(payoffCell), costCell(matrix.costs[at], at)]);
  const weights = matrix.theirs.map((probability) => shareCell(data, probability, long));
  const mix = element("tr", [rowHead("His mix"), ...weights, element("td", [], { className: "cost" })]);
  return [head("My bid", "The rival's bid", bids, ["Cost"]), element("tbody", bids.map(row)), element("tfoot", mix)];
}
