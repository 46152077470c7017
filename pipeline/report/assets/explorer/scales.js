// Where a value lies along an axis, and which colour it has. Two maps share their scales.

import { isNumber, valueAt, wordsFor } from "explorer/columns.js";
import { colourAt, digits } from "page/dom.js";

const GAP = 2.5; // As in report/drawing/grid.py.
const MOST_TICKS = 6;

const union = (pools, codes) => [...new Set(pools.flatMap(codes))].sort((a, b) => a - b);

function roundTicks(low, high) {
  const power = 10 ** Math.floor(Math.log10((high - low) / MOST_TICKS));
  const step = [1, 2, 5, 10].map((digit) => digit * power).find((size) => (high - low) / size <= MOST_TICKS);
  const first = Math.ceil(low / step);
  return Array.from({ length: Math.floor(high / step) - first + 1 }, (_, at) => (first + at) * step);
}

/**
 * An axis. `place` gives a value's coordinate, `at` a code's, and `share` takes a coordinate to the
 * map, from 0 to 1. Text, and an axis with None among its numbers, has a slot for each value.
 */
export function axisOf(column, pools, hasDots, [from, to]) {
  let codes = union(pools, (pool) => pool.codes(column));
  const hasSlots = column.role === "result" ? !column.scale : column.isChoice || codes.some((code) => !isNumber(column.values[code]));
  if (!hasSlots) codes = codes.filter((code) => isNumber(column.values[code]));
  const slots = new Map(hasSlots ? codes.map((code, slot) => [code, slot]) : []);
  const place = (value) => (hasSlots ? slots.get(column.values.indexOf(value)) : !isNumber(value) ? undefined : column.log ? Math.log10(value) : value);
  const at = (code) => (hasSlots ? slots.get(code) : place(column.values[code]));
  const grid = hasDots ? [] : union(pools, (pool) => pool.firstCodes(column)).map(at);
  const [least, most] = codes.length ? [at(codes[0]), at(codes.at(-1))] : [0, 1];
  const margin = hasSlots ? 0.5 : least === most ? Math.abs(least) / 10 || 0.5 : 0.04 * (most - least);
  const cellEnds = grid.length > 1 && [least - (grid[1] - grid[0]) / 2, most + (grid.at(-1) - grid.at(-2)) / 2];
  const [start, end] = cellEnds || [least - margin, most + margin];
  const [low, high] = [from, to].map((part) => start + part * (end - start));
  const share = (coordinate) => (coordinate - low) / (high - low);

  const every = Math.ceil((codes.length * (to - from)) / 12);
  const decades = column.log ? roundTicks(low, high).filter(Number.isInteger) : [];
  const numbers = decades.length > 1 ? decades.map((power) => 10 ** power) : column.log ? roundTicks(10 ** low, 10 ** high) : roundTicks(low, high);
  const isWhole = codes.every((code) => Number.isInteger(column.values[code]));
  const ticks = hasSlots
    ? codes.filter((_, slot) => slot % every === 0).map((code) => [share(at(code)), wordsFor(column, code)])
    : numbers.filter((value) => !isWhole || Number.isInteger(value)).map((value) => [share(place(value)), digits(value, 10)]);
  return { column, hasSlots, place, at, share, low, high, ticks: ticks.filter(([part]) => part >= 0 && part <= 1) };
}

/**
 * A function from a code and a depth to the two edges of its cell. `first` has the codes of the first
 * grid. A cell reaches halfway to its neighbours, but not across a gap. Each depth halves it.
 */
export function cellsOf(axis, first, isRefined) {
  const grid = first.map(axis.at);
  const step = (at) => grid[at + 1] - grid[at];
  const reach = (at, other) => {
    const beside = Math.min(step(at - 1) || Infinity, step(at + 1) || Infinity);
    return (step(at) > GAP * beside ? Math.min(step(other) || beside, step(at)) : step(at) || step(other) || (axis.high - axis.low) / 4) / 2;
  };
  return (code, depth) => {
    const middle = axis.at(code);
    if (axis.hasSlots) return [middle - 0.5, middle + 0.5];
    let [at, above] = [0, grid.length];
    while (above - at > 1) [at, above] = grid[(at + above) >> 1] <= middle ? [(at + above) >> 1, above] : [at, (at + above) >> 1];
    const size = isRefined ? 0.5 ** depth : 1;
    return [middle - size * (grid[at] === middle ? reach(at - 1, at) : reach(at, at)), middle + size * reach(at, at - 1)];
  };
}

/** A result's colours. `classOf` gives a row's [colour, words] if it is not on the scale. */
export function coloursOf({ greys, failure }, column, pools) {
  const own = new Map((column.classes ?? []).map(([code, colour, words]) => [code, [colour, words || wordsFor(column, code)]]));
  const [none, other, failed] = [[greys.none, "No value"], [greys.other, column.scale ? "Not finite" : "Other values"], [greys.failed, "Failed"]];
  const numbers = union(pools, (pool) => pool.codes(column)).map((code) => column.values[code]).filter(isNumber);
  const reach = Math.max(-numbers[0], numbers.at(-1)) || 1;
  const [low, high] = column.limits ?? (column.isSigned ? [-reach, reach] : [numbers[0], numbers.at(-1)]);
  const classOf = (row) => {
    const value = valueAt(column, row);
    if (own.has(column.codes[row])) return own.get(column.codes[row]);
    return value === null ? (valueAt(failure, row) === null ? none : failed) : column.scale && isNumber(value) ? undefined : other;
  };
  const onScale = (value) => {
    const place = high > low ? (value - low) / (high - low) : 0.5;
    // However tiny a value is, it stays on its own side of a scale that changes colour at 0.
    return colourAt(column.scale, column.isSigned ? (value < 0 ? Math.min(place, 0.498) : Math.max(place, 0.502)) : place);
  };
  const colourOf = (row) => classOf(row)?.[0] ?? onScale(valueAt(column, row));
  return { classOf, colourOf, own: [...own.values()], limits: column.scale && numbers.length ? [low, high] : null };
}
