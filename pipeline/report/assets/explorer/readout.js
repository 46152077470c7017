// The chosen point's rows as text, and the commands that reproduce the point and the map.

import { isNumber, textFor, valueAt, wordsFor } from "explorer/columns.js";
import { inQuotes } from "page/commands.js";
import { element, keepInView } from "page/dom.js";

const MOST_ROWS = 200;

/** The rows of the same point as this one. They are its neighbours, since the table is sorted. */
function rowsOfPoint({ axes, size }, row) {
  const same = (other) => other >= 0 && other < size && axes.every(({ codes }) => codes[other] === codes[row]);
  let [first, last] = [row, row];
  while (same(first - 1) && row - first < MOST_ROWS / 2) first--;
  while (same(last + 1) && last - first < MOST_ROWS - 1) last++;
  return { rows: Array.from({ length: last - first + 1 }, (_, at) => first + at), isCut: same(first - 1) || same(last + 1) };
}

/** The command that solves a row's point, with any `typed` values in place of the row's. */
export function commandFor({ command, axes }, row, typed = new Map()) {
  return valueAt(command, row)?.replace(/\{(\w+)\}/g, (_, name) => {
    const column = axes.find((axis) => axis.name === name);
    return typed.get(column) ?? textFor(column, column.codes[row]);
  });
}

/** `row` is undefined if the slice is empty. */
export function showRow(box, space, side, row) {
  const { rows, isCut } = row === undefined ? { rows: [] } : rowsOfPoint(space, row);
  const words = (column, at) => (valueAt(column, at) === null && column.role === "result" ? "–" : (column.rounded[at] ? "≈" : "") + wordsFor(column, column.codes[at]));
  const isTable = rows.length > 1;
  const inMenu = (column) => side.menus.some(([own, { code }]) => own === column && code !== undefined);
  const listed = space.dimensions.filter((column) => !inMenu(column) && !(isTable && column.role === "key"))
    .concat(space.results.filter(({ ofPoint }) => ofPoint || !isTable))
    .filter((column) => rows.length && (valueAt(column, row) !== null || (column.role === "axis" && [...side.axes, ...side.sliders.flat()].includes(column))));
  box.querySelector(".point").replaceChildren(...listed.map((column) =>
    element("tr", [element("th", column.label, { scope: "row" }), element("td", words(column, row))], { className: column === side.result ? "chosen" : "" })));

  const columns = [...space.dimensions.filter(({ role }) => role === "key"), ...space.results.filter(({ ofPoint }) => !ofPoint)];
  const cell = (column, at) => (at === null ? element("th", column.label) : element("td", words(column, at), { className: at === row ? "chosen" : "" }));
  // A few rows with many results fit better side by side.
  const lines = rows.length <= 5 && columns.length > 5
    ? columns.map((column) => [null, ...rows].map((at) => cell(column, at)))
    : [null, ...rows].map((at) => columns.map((column) => cell(column, at)));
  const table = lines.map((cells) => element("tr", cells));
  box.querySelector("table.rows").replaceChildren(...(isTable ? table : []), ...(isCut ? [element("caption", `${MOST_ROWS} of the point's rows`)] : []));
  if (isTable) keepInView(box.querySelector(".scroll"), box.querySelector(".rows .chosen"));

  box.querySelector(".failure").textContent = valueAt(space.failure, row) ?? "";
  box.querySelector(".solve pre").textContent = commandFor(space, row) ?? "";
  box.querySelector(".solve").hidden = !commandFor(space, row);
}

const literal = (value) => (typeof value === "string" ? `'${value.replaceAll("'", "''")}'` : isNumber(value) && /^[-.\d]{13,}$/.test(value) ? `${value}e0` : value);

function condition([{ sql }, { low, high }]) {
  if (low === undefined) return [];
  return low === null ? `${sql} IS NULL` : low === high ? `${sql} = ${literal(low)}` : `${sql} > ${literal(low)} AND ${sql} <= ${literal(high)}`;
}

export function showCommands(box, space, { menus, sliders, axes, result }) {
  const sql = inQuotes(`FROM (\n${space.sql}\n) WHERE ${[...menus, ...sliders].flatMap(condition).join(" AND ") || "true"}`);
  box.querySelector(".sql code").textContent = sql;
  const options = [["x", axes[0]], ["y", axes[1]], ...(axes[1] === result ? [] : [["color", result]])].map(([flag, { name }]) => `--${flag}="${inQuotes(name)}"`);
  box.querySelector(".draw pre").textContent = `gamesweep plot ${document.body.dataset.folder} --to map.png ${options.join(" ")} --sql "\n${sql}"`;
}
