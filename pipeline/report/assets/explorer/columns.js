// The explorer's table. Each column has its distinct `values` in order, and for each row a *code*:
// the index of that row's value. Axes and row keys are the *dimensions*.

import { digits, minus } from "page/dom.js";
import { unpackPlanes } from "page/packing.js";

export const isNumber = (value) => typeof value === "number";
export const valueAt = (column, row) => column.values[column.codes[row]];

export async function open(data) {
  await Promise.all(data.columns.flatMap((column) => ["codes", "rounded"].map(async (part) => (column[part] &&= await unpackPlanes(column[part], data.size)))));
  const having = (...roles) => data.columns.filter(({ role }) => roles.includes(role));
  const [failure, command, depth, part] = having("hidden");
  return { ...data, dimensions: having("axis", "key"), axes: having("axis"), results: having("result"), failure, command, depth, part };
}

/** The digits to show: all of a short number, and of a long one enough to tell it from its neighbours. */
function digitsFor({ values, role }, code) {
  let count = role === "result" || Number(values[code].toPrecision(12)) === values[code] ? 15 : 7;
  const looksAlike = (other) => isNumber(other) && other.toPrecision(count) === values[code].toPrecision(count);
  while (count < 17 && [values[code - 1], values[code + 1]].some(looksAlike)) count++;
  return count;
}

/** A value for the reader. */
export function wordsFor(column, code) {
  const value = column.values[code];
  const plain = value === null ? "None" : !isNumber(value) ? String(value) : Number.isInteger(value) ? minus(value) : digits(value, digitsFor(column, code));
  return column.words[code] ?? (column.fractions?.[code]?.length <= 5 ? column.fractions[code] : plain);
}

/** A value in full, for a command or a link. */
export const textFor = (column, code) => column.fractions?.[code] ?? String(column.values[code]);

/** The number in a text as people type it, such as 0.3, 30% or 1/3. Or undefined. */
export function readNumber(typed) {
  const text = (typed ?? "").replace("−", "-").replace(/,(?!\d{3}$)/, ".").replace(/\s*([/%])\s*/, "$1").trim();
  const [, number, sign, below] = /^([-+]?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?)(%|\/(\d+))?$/i.exec(text) ?? [];
  const value = number / (below ?? (sign ? 100 : 1));
  return Number.isFinite(value) ? { value, text } : undefined;
}

/** The first item with the least measure. */
export function least(items, measure) {
  let [best, size] = [items[0], Infinity];
  for (const item of items) {
    const own = measure(item);
    if (own < size) [best, size] = [item, own];
  }
  return best;
}

/** The codes that these rows have in a column, in order. */
export function codesOf(column, rows) {
  const seen = new Uint8Array(column.values.length);
  for (const row of rows) seen[column.codes[row]] = 1;
  return [...seen.keys()].filter((code) => seen[code]);
}
