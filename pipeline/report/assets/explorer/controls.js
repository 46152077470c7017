// The menus, sliders and fields. Each is made once, so that it keeps the focus, and sets one key of the address.

import { readNumber } from "explorer/columns.js";
import { RESULT, keyOf, resultKey, stopFor, stopsOf } from "explorer/view.js";
import { chosen, watchSlider } from "page/address.js";
import { element, offer } from "page/dom.js";

function makeMenu(space, column, side) {
  const select = element("select", [], { onchange: () => space.change({ [keyOf(space, column, side)]: select.value }) });
  return element("label", [column.label, select]);
}

function makeSlider(space, column, side) {
  const slider = element("input", [], { type: "range", min: 0, step: 1, ariaLabel: column.label });
  const field = element("input", [], { autocomplete: "off" });
  const complaint = element("span", [], { className: "note", role: "status" });
  watchSlider(slider, () => ({ at: space.name, [keyOf(space, column, side)]: slider.stops[slider.value].key }));
  field.onchange = () => {
    const text = slider.stops.find(({ words }) => words === field.value)?.key ?? readNumber(field.value)?.text;
    if (text || !field.value.trim()) return space.change({ [keyOf(space, column, side)]: text ?? null });
    complaint.textContent = `“${field.value}” is not a number, such as 0.3, 30% or 1/3.`;
  };
  return element("div", [element("label", [column.label, field]), slider, complaint], { className: "slider" });
}

/** The second map starts as a copy of the first, with one difference. From then on it is independent. */
function secondMap(space, { sides: [{ menus, sliders, pool, result }] }, second) {
  const changes = { [`${space.name}-second`]: second, [resultKey(space, 1)]: result.name };
  const set = (column, key) => (changes[`${space.name}2.${column.name}`] = key);
  for (const [column, stop] of [...menus, ...sliders]) set(column, column.isChoice || second === `own ${column.name}` ? stop.key : null);
  const other = menus.findLast(([column]) => column.role === "axis" && pool.offered.get(column).size)?.[0];
  if (second === "choices" && other) set(other, stopsOf(space, other)[Math.min(...pool.offered.get(other))].key);
  else if (second === "choices") changes[resultKey(space, 1)] = (space.results.find((column) => column !== result) ?? result).name;
  return changes;
}

export function addControls(root, space, boxes, current) {
  const { name, change } = space;
  const varying = space.dimensions.filter(({ values }) => values.length > 1);
  space.controls = boxes.map((box, side) => new Map(varying.map((column) => {
    const control = Object.assign((column.isChoice ? makeMenu : makeSlider)(space, column, side), { id: `${name}${side ? 2 : ""}.${column.name}` });
    (side || column.isChoice ? box.querySelector(".own") : root.querySelector(".sliders")).append(control);
    return [column, control];
  })));
  for (const [axis, other] of ["xy", "yx"]) {
    root.querySelector(`select.${axis}`).onchange = ({ target }) => {
      const [was, beside] = [axis, other].map((one) => current()[one].name ?? RESULT);
      change({ [`${name}-${axis}`]: target.value, [`${name}-${other}`]: beside === target.value ? was : beside, [`${name}-zoom`]: null });
    };
  }
  root.querySelector("select.second").onchange = ({ target }) => change(secondMap(space, current(), target.value));
  boxes.forEach((box, side) => (box.querySelector(".result").onchange = ({ target }) => change({ [resultKey(space, side)]: target.value })));
}

function showMenu(control, space, column, { menus, pool, row }) {
  const own = menus.find(([held]) => held === column)?.[1];
  const lacks = ({ code }) => own && code !== undefined && code !== own.code && own.code !== undefined && !pool.offered.get(column).has(code);
  const stops = stopsOf(space, column);
  offer(control.lastChild, stops.map((stop) => [stop.key, stop.words + (lacks(stop) ? " (no points)" : "")]), (own ?? stops[column.codes[row]])?.key);
}

function showSlider(control, space, column, view, side) {
  const stops = stopsOf(space, column, view.pools);
  const isAxis = side.axes.includes(column);
  const text = chosen(keyOf(space, column, side.number));
  const own = side.sliders.find(([held]) => held === column)?.[1].key;
  const stop = stopFor(column, stops, text ?? (isAxis ? String(column.values[column.codes[side.row]]) : own));
  const [field, slider] = control.querySelectorAll("input");
  control.hidden ||= !stop || (stops.length < 2 && !isAxis) || !view.sides.some(({ axes, sliders }) => [...axes, ...sliders.flat()].includes(column));
  if (control.hidden) return;
  const hasBands = stop.code === undefined;
  Object.assign(slider, { max: stops.length - 1, value: stops.indexOf(stop), ariaValueText: stop.words, stops, hidden: isAxis && hasBands });
  field.value = text !== stop.key && readNumber(text) ? text : isAxis && hasBands ? "" : stop.words;
  control.lastChild.textContent = "";
}

export function showControls(root, space, boxes, view) {
  const { x, y, second, sides, usable } = view;
  const axes = usable.filter((column) => column.values.length > 1 || column === x || column === y).map(({ name, label }) => [name, label]);
  offer(root.querySelector("select.x"), axes, x.name);
  offer(root.querySelector("select.y"), [...axes, [RESULT, "The result"]], y.name ?? RESULT);
  const own = sides[0].sliders.filter(([{ values }]) => values.length > 1).map(([{ name, label }]) => [`own ${name}`, `With its own ${label}`]);
  offer(root.querySelector("select.second"), [["none", "None"], ["choices", "With its own menus"], ...own], second);
  for (const side of sides) {
    offer(boxes[side.number].querySelector(".result"), space.results.map(({ name, label }) => [name, label]), side.result.name);
    for (const [column, control] of space.controls[side.number]) {
      control.hidden = side.number > 0 && (side.axes.includes(column) || keyOf(space, column, 1) === keyOf(space, column));
      if (column.isChoice) showMenu(control, space, column, side);
      else showSlider(control, space, column, view, side);
    }
  }
}
