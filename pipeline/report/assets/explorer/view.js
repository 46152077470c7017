// From the reader's choices in the address to the rows of each map.
//
// A dimension is on an axis of the map, or else it has a menu or a slider, which rests at a *stop*.
// The rows that fit a side's menus are its *pool*, and those that also fit the sliders are its slice.
// No control ever moves another: if the run lacks a combination, the map says so.

import { codesOf, isNumber, least, readNumber, textFor, valueAt, wordsFor } from "explorer/columns.js";
import { chosen } from "page/address.js";
import { digits } from "page/dom.js";

export const RESULT = "the result";

/** The key in the address for a dimension's value. A slider is shared, unless the second map has its own. */
export function keyOf({ name }, column, side = 0) {
  const own = side > 0 && (column.isChoice || chosen(`${name}-second`) === `own ${column.name}`);
  return `${name}${own ? 2 : ""}.${column.name}`;
}

export const resultKey = ({ name }, side) => `${name}${side ? 2 : ""}-result`;

/** A point that failed has no row keys, so it belongs to the slice of any. */
const isVoid = (space, column, row) => column.role === "key" && valueAt(column, row) === null && valueAt(space.failure, row) !== null;
export const fits = (space, [column, stop], row) => stop.holds(column.codes[row]) || isVoid(space, column, row);

export function single(column, code) {
  const value = column.values[code];
  return { key: textFor(column, code), words: wordsFor(column, code), low: value, high: value, code, holds: (other) => other === code };
}

function band(column, low, high) {
  const holds = (code) => isNumber(column.values[code]) && low < column.values[code] && column.values[code] <= high;
  return { key: String(Number(((low + high) / 2).toPrecision(12))), words: `${digits(low, 4)} to ${digits(high, 4)}`, low, high, holds };
}

const ANY = { key: "any", words: "any", holds: () => true };

/** The stops of a dimension, for some pools. Refined points add none, as they lie only near borders. */
export function stopsOf(space, column, pools) {
  if (column.isChoice) {
    const hasDots = column.role === "axis" && space.parts.length === 1 && space.parts[0].hasDots;
    return [...column.values.map((_, code) => single(column, code)), ...(hasDots ? [ANY] : [])];
  }
  if (column.bands.length && pools.some((pool) => pool.parts.some((part) => part.scattered.includes(column.name)))) {
    return [ANY, ...column.bands.slice(1).map((high, at) => band(column, column.bands[at], high))];
  }
  return [...new Set(pools.flatMap((pool) => pool.firstCodes(column)))].sort((a, b) => a - b).map((code) => single(column, code));
}

/** The stop nearest to a text from the address, which may be anything. */
export function stopFor(column, stops, text) {
  const named = stops.find(({ key }) => key === text);
  const typed = readNumber(text)?.value;
  if (named || !stops.length) return named;
  if (typed === undefined && stops[0] === ANY && !column.startsInBand) return ANY;
  const wanted = (column.isChoice && !isNumber(column.values.at(-1)) ? undefined : typed) ?? column.values[column.start];
  if (!isNumber(wanted)) return stops.find(({ code }) => code === column.start) ?? stops[stops.length >> 1];
  return least(stops, ({ low, high }) => (isNumber(low) ? Math.max(low - wanted, wanted - high, 0) : Infinity));
}

function remembered(compute) {
  const known = new Map();
  return (key) => known.get(key) ?? known.set(key, compute(key)).get(key);
}

function poolOf(space, menus) {
  const identity = JSON.stringify(menus.map(([column, stop]) => [column.name, stop.key]));
  const known = space.pools.find((pool) => pool.identity === identity);
  if (known) return known;
  // For each menu, the values that the run has together with the other menus' choices.
  const [rows, offered] = [[], new Map(menus.map(([column]) => [column, new Set()]))];
  for (let row = 0; row < space.size; row++) {
    let [misses, missed] = [0, null];
    for (const menu of menus) if (!fits(space, menu, row)) [misses, missed] = [misses + 1, menu[0]];
    if (misses === 0) rows.push(row);
    if (misses === 1) offered.get(missed).add(missed.codes[row]);
  }
  const placed = (column, some) => codesOf(column, column.role === "key" ? some.filter((row) => !isVoid(space, column, row)) : some);
  const first = rows.filter((row) => !valueAt(space.depth, row));
  const [codes, firstCodes] = [rows, first].map((some) => remembered((column) => placed(column, some)));
  const pool = { identity, rows, offered, codes, firstCodes, parts: codes(space.part).map((code) => space.parts[code]) };
  space.pools = [pool, ...space.pools.slice(0, 3)];
  return pool;
}

/** Whether a pool has values in a column. Four players have no fifth accuracy. */
const applies = (column, pool) => pool.codes(column).some((code) => column.values[code] !== null);

export function viewOf(space) {
  const { name, dimensions, results, shown } = space;
  const named = (text) => dimensions.find((column) => column.name === text);
  let x = named(chosen(`${name}-x`)) ?? named(shown[0]);
  let y = chosen(`${name}-y`) === RESULT ? RESULT : named(chosen(`${name}-y`)) ?? named(shown[1]) ?? RESULT;
  if (x === y) y = named(shown.find((other) => other !== x.name)) ?? RESULT;
  const second = chosen(`${name}-second`) ?? "none";

  const sides = (second === "none" ? [0] : [0, 1]).map((number) => {
    const menus = dimensions.filter((column) => column.isChoice && column !== x && column !== y)
      .map((column) => [column, stopFor(column, stopsOf(space, column), chosen(keyOf(space, column, number)))]);
    return { number, menus, pool: poolOf(space, menus) };
  });
  const pools = sides.map(({ pool }) => pool).filter(({ rows }) => rows.length);
  const usable = dimensions.filter((column) => column.isChoice || pools.every((pool) => applies(column, pool)));
  const spare = (other) => usable.find((column) => !column.isChoice && column !== other);
  if (!usable.includes(x)) x = spare(y) ?? x;
  if (y !== RESULT && !usable.includes(y)) y = spare(x) ?? RESULT;

  for (const side of sides) {
    const { number, pool } = side;
    side.result = results.find((column) => column.name === chosen(resultKey(space, number)))
      ?? results.find((column) => applies(column, pool)) ?? results[0] ?? space.failure;
    side.axes = [x, y === RESULT ? side.result : y];
    side.sliders = dimensions.filter((column) => !column.isChoice && column !== x && column !== y && applies(column, pool))
      .map((column) => [column, stopFor(column, stopsOf(space, column, [pool]), chosen(keyOf(space, column, number)))]).filter(([, stop]) => stop);
    side.rows = pool.rows.filter((row) => side.sliders.every((slider) => fits(space, slider, row)) && !side.axes.some((column) => isVoid(space, column, row)));
    side.rows.sort((one, other) => space.depth.codes[one] - space.depth.codes[other]); // Finer cells cover coarser ones.
  }
  return { x, y, second, sides, pools, usable };
}

/** For an empty slice, the fewest changes that lead to rows, as lists of [column, code]. */
export function waysOut(space, { menus, sliders }) {
  const [controls, ways] = [[...menus, ...sliders], new Map()];
  let fewest = Infinity;
  for (let row = 0; row < space.size; row++) {
    const changes = controls.filter((control) => !fits(space, control, row)).map(([column]) => [column, column.codes[row]]);
    if (changes.length < fewest) [fewest] = [changes.length, ways.clear()];
    const kind = changes.map(([column]) => column.name).join();
    if (changes.length === fewest && !ways.has(kind)) ways.set(kind, changes);
  }
  return fewest ? [...ways.values()].slice(0, 4) : [];
}
