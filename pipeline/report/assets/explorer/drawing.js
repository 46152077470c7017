// One slice on a canvas, as cells, dots or a line, with its guides, ticks and key.

import { codesOf, isNumber, valueAt } from "explorer/columns.js";
import { cellsOf } from "explorer/scales.js";
import { INK, digits, element } from "page/dom.js";

/** Where a row lies on the map, as two shares from its lower left corner. NaN if it has no place. */
export const positionOf = ({ scales }, row) => scales.map(({ share, at, column }) => share(at(column.codes[row])));

/** The guides that apply to a side, each with its `positions` on the map. */
export function guidesOf({ guides }, { menus, sliders, axes, scales }) {
  const stops = new Map([...menus, ...sliders].map(([column, stop]) => [column.name, stop]));
  const holds = ([name, values]) => values.some((value) => stops.get(name)?.low <= value && value <= stops.get(name)?.high);
  return guides.filter(({ points, when }) => axes.every(({ name }) => name in points) && Object.entries(when).every(holds)).map((guide) => {
    const [xs, ys] = scales.map(({ share, place, column }) => guide.points[column.name].map((value) => share(place(value))));
    return { ...guide, positions: xs.map((x, at) => [x, ys[at]]) };
  });
}

function paintCells(pen, pixels, space, { rows, pool, scales, colours }) {
  const first = rows.filter((row) => !valueAt(space.depth, row));
  const edges = scales.map((axis) => {
    const [own, all] = [codesOf(axis.column, first), codesOf(axis.column, rows)];
    const cell = cellsOf(axis, own.length > 1 ? own : pool.firstCodes(axis.column), all.length > own.length);
    return (row) => cell(axis.column.codes[row], valueAt(space.depth, row)).map((edge) => Math.round(pixels * axis.share(edge)));
  });
  for (const row of rows) {
    const [[left, right], [bottom, top]] = edges.map((edge) => edge(row));
    pen.fillStyle = colours.colourOf(row);
    pen.fillRect(left, bottom, Math.max(1, right - left), Math.max(1, top - bottom));
  }
}

function paintDots(pen, pixels, side) {
  const radius = pixels * Math.min(0.016, Math.max(0.002, 0.35 / Math.sqrt(side.rows.length)));
  Object.assign(pen, { strokeStyle: INK, lineWidth: radius / 10 });
  for (const row of side.rows) {
    pen.fillStyle = side.colours.colourOf(row);
    pen.beginPath();
    pen.arc(...positionOf(side, row).map((share) => share * pixels), radius, 0, 2 * Math.PI);
    pen.fill();
    if (side.rows.length < 2000) pen.stroke();
  }
}

/** A line through positions, which breaks at one that is NaN. */
function paintLine(pen, pixels, positions, colour) {
  Object.assign(pen, { strokeStyle: colour, lineWidth: 2 * devicePixelRatio });
  pen.beginPath();
  positions.forEach(([x, y], at) => pen[Number.isNaN(positions[at - 1]?.[1]) ? "moveTo" : "lineTo"](x * pixels, y * pixels));
  pen.stroke();
}

function paintStar(pen, pixels, [[x, y]]) {
  const corner = (_, at) => [Math.sin, Math.cos].map((wave, axis) => [x, y][axis] + ((at % 2 ? 4 : 10) * devicePixelRatio * wave((at * Math.PI) / 5)) / pixels);
  paintLine(pen, pixels, Array.from({ length: 11 }, corner), INK);
  Object.assign(pen, { fillStyle: "#f0e442" }).fill();
}

export function paint(canvas, space, side) {
  const pixels = (canvas.width = canvas.height = Math.max(1, Math.round(canvas.clientWidth * devicePixelRatio)));
  const pen = canvas.getContext("2d");
  pen.setTransform(1, 0, 0, -1, 0, pixels);
  if (side.isLine) paintLine(pen, pixels, side.rows.map((row) => positionOf(side, row)).sort(([one], [other]) => one - other), space.greys.none);
  if (side.hasDots) paintDots(pen, pixels, side);
  else paintCells(pen, pixels, space, side);
  for (const { typed, positions } of side.guides) (typed ? paintStar : paintLine)(pen, pixels, positions, INK);
}

const legendItem = (words, style, sign = "") => element("li", [element("span", sign, { className: "swatch", style }), words]);

export function drawFrame(box, space, { scales, rows, colours, guides, result }) {
  for (const [direction, edge, { ticks, column }] of [["across", "left", scales[0]], ["up", "bottom", scales[1]]]) {
    const labels = ticks.map(([share, words]) => element("span", words, { title: words, style: `${edge}: ${100 * share}%` }));
    const holder = box.querySelector(`.ticks.${direction}`);
    holder.replaceChildren(...labels);
    holder.style.setProperty("--letters", Math.min(12, Math.max(1, ...ticks.map(([, words]) => words.length))));
    holder.style.setProperty("--ticks", Math.max(1, ticks.length));
    box.querySelector(`.axis-name.${direction}`).textContent = column.label;
  }
  box.querySelector(".map").dataset.limits = JSON.stringify(scales.map(({ low, high }) => [low, high]));

  box.querySelector(".scale").hidden = !colours.limits;
  if (colours.limits) {
    const [low, high] = colours.limits;
    box.querySelector(".bar").style.background = `linear-gradient(to right, ${result.scale})`;
    box.querySelector(".ends").replaceChildren(...[low, low / 2 + high / 2, high].map((value) => element("span", digits(value, high - low < Math.abs(high) / 50 ? 7 : 3))));
    box.querySelector(".scale p").textContent = result.ends;
  }
  const counts = new Map(colours.own.map((kind) => [kind, 0]));
  for (const kind of rows.map(colours.classOf).filter(Boolean)) counts.set(kind, (counts.get(kind) ?? 0) + 1);
  const isRefined = rows.some((row) => valueAt(space.depth, row)); // Its points crowd along borders, so counts would mislead.
  const signs = new Map(guides.map(({ label, typed }) => [label, typed ? "★" : "━"]));
  box.querySelector(".key ul").replaceChildren(
    ...[...counts].map(([[colour, words], count]) => legendItem(isRefined && count ? words : `${words}: ${count.toLocaleString("en")}`, `background: ${colour}`)),
    ...[...signs].map(([label, sign]) => legendItem(label, `background: white; color: ${INK}`, sign)),
  );
}

export function drawRing(ring, side, row) {
  const [across, up] = row === undefined ? [] : positionOf(side, row);
  ring.hidden = ![across, up].every((share) => isNumber(share) && share >= 0 && share <= 1);
  Object.assign(ring.style, { left: `${100 * across}%`, bottom: `${100 * up}%` });
}
