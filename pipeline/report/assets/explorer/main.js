// The explorer: one or two maps of a run, for the same axes, zoom and point. All of its state is in the
// address. The values there for the map's two axes are the *pin*, which stands for the nearest point.

import { isNumber, least, open, readNumber, textFor, valueAt, wordsFor } from "explorer/columns.js";
import { addControls, showControls } from "explorer/controls.js";
import { drawFrame, drawRing, guidesOf, paint, positionOf } from "explorer/drawing.js";
import { commandFor, showCommands, showRow } from "explorer/readout.js";
import { axisOf, coloursOf } from "explorer/scales.js";
import { RESULT, keyOf, viewOf, waysOut } from "explorer/view.js";
import { choose, chosen, watch } from "page/address.js";
import { byId, element, reveal } from "page/dom.js";

const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1] };
const WHOLE = [0, 1, 0, 1];

const dimensionsOf = (side) => side.axes.filter(({ role }) => role === "axis" || role === "key");
const pinOf = (space, side, row) => Object.fromEntries(dimensionsOf(side).map((column) => [keyOf(space, column), row === null ? null : textFor(column, column.codes[row])]));
const isPinned = (space, side) => dimensionsOf(side).some((column) => chosen(keyOf(space, column)) !== null);

/** The row nearest to a position. A NaN in the position leaves that direction out. */
function nearestTo(side, position) {
  return least(side.rows, (row) => positionOf(side, row).reduce((sum, share, at) => sum + ((share - position[at]) ** 2 || 0), 0));
}

/** The part of the whole map that is shown: from and to across, then up. */
function zoomOf({ name }) {
  const zoom = (chosen(`${name}-zoom`) ?? "").split(",").map(Number);
  return zoom.length === 4 && zoom.every((share) => Math.abs(share) <= 2) && zoom[1] - zoom[0] > 1e-6 && zoom[3] - zoom[2] > 1e-6 ? zoom : WHOLE;
}

function zoomTo(space, corners) {
  const zoom = zoomOf(space);
  const inner = corners.map((share, at) => Math.min(1, Math.max(0, zoom[at & 2] + share * (zoom[at | 1] - zoom[at & 2]))));
  if (inner[1] - inner[0] > 1e-5 && inner[3] - inner[2] > 1e-5) space.change({ [`${space.name}-zoom`]: inner.map((share) => Number(share.toFixed(8))).join() });
}

function zoomBy(space, side, factor) {
  zoomTo(space, positionOf(side, side.row).flatMap((share) => [-0.5, 0.5].map((way) => (Number.isNaN(share) ? 0.5 : share) + way * factor)));
}

/** Give each side its scales, colours, guides and chosen row. */
function layOut(space, { sides, pools, y }) {
  const zoom = zoomOf(space);
  for (const side of sides) {
    const isReal = (column) => side.pool.codes(column).some((code) => isNumber(column.values[code]) && !Number.isInteger(column.values[code]));
    const isLoose = side.pool.parts.some(({ hasDots, scattered }) => hasDots && side.axes.some((column) => isReal(column) || scattered.includes(column.name)));
    side.hasDots = y === RESULT || isLoose;
    side.isLine = y === RESULT && !isLoose && Boolean(side.result.scale) && !side.axes[0].isChoice;
  }
  for (const side of sides) {
    side.scales = side.axes.map((column, at) => axisOf(column, pools, sides.some(({ hasDots }) => hasDots), zoom.slice(2 * at, 2 * at + 2)));
    side.colours = coloursOf(space, side.result, pools);
    side.guides = guidesOf(space, side);
    side.row = nearestTo(side, side.scales.map(({ column, share, place, at, hasSlots }) => {
      if (!dimensionsOf(side).includes(column)) return NaN;
      const text = chosen(keyOf(space, column));
      const [named, typed] = [column.values.findIndex((_, code) => textFor(column, code) === text), readNumber(text)?.value];
      const slot = named < 0 && typed !== undefined ? column.values.indexOf(typed) : named;
      return share(!hasSlots && typed !== undefined ? place(typed) : at(slot < 0 ? column.start : slot));
    }));
  }
}

/** Say so if a side's row is not the point that was asked for, and how to get that point. */
function nearestNote(space, side, { sides }) {
  if (side.row === undefined) {
    const button = (way) => element("button", way.map(([column, code]) => `${column.label}: ${wordsFor(column, code)}`).join(", "), {
      type: "button",
      onclick: () => space.change(Object.fromEntries(way.map(([column, code]) => [keyOf(space, column, side.number), textFor(column, code)]))),
    });
    return ["The page has no point with these choices. It has with ", ...waysOut(space, side).map(button)];
  }
  const typed = new Map();
  const differs = (column) => {
    const [asked, value] = [readNumber(chosen(keyOf(space, column, side.number))), valueAt(column, side.row)];
    if (asked) return typed.set(column, asked.text) && !(Math.abs(asked.value - value) <= 1e-13 * Math.abs(value));
    // Where nothing was asked, the second map is held to the first.
    return side.number > 0 && keyOf(space, column, 1) === keyOf(space, column) && (valueAt(column, sides[0].row) ?? value) !== value;
  };
  const exact = [...dimensionsOf(side), ...side.sliders.filter(([, { code }]) => code !== undefined).map(([column]) => column)];
  if (!exact.filter((column) => !column.isChoice).filter(differs).length) return [];
  const command = typed.size && commandFor(space, side.row, typed);
  return ["This map lacks the chosen point, so the nearest is shown.", ...(command ? [" To solve yours: ", element("code", command)] : [])];
}

function showSide(box, space, side, view) {
  const places = [side.axes.map(({ name }) => name), side.scales.map(({ low, high }) => [low, high]), side.colours.limits];
  const identity = JSON.stringify([side.pool.identity, side.sliders.map(([, { key }]) => key), side.result.name, places]);
  if (identity !== box.identity) {
    box.identity = identity;
    drawFrame(box, space, side);
    paint(box.querySelector("canvas"), space, side);
    showCommands(box, space, side);
    const isShared = !side.hasDots && new Set(side.rows.map((row) => side.axes.map(({ codes }) => codes[row]).join())).size < side.rows.length;
    const notes = [...side.pool.parts.flatMap((part) => part.notes), ...(isShared ? ["Several rows share a cell, and one of them is drawn."] : [])];
    box.querySelector(".left-out").textContent = [...new Set(notes)].join(" ");
  }
  drawRing(box.querySelector(".ring"), side, side.row);
  showRow(box, space, side, side.row);
  box.querySelector(".nearest").replaceChildren(...nearestNote(space, side, view));
}

function listenToMap(box, space, side) {
  const [map, lasso] = [".map", ".lasso"].map((part) => box.querySelector(part));
  const pin = (row, how) => row !== undefined && space.change(pinOf(space, side(), row), how);
  const pointer = ({ clientX, clientY }) => {
    const { left, bottom, width, height } = map.getBoundingClientRect();
    return [(clientX - left) / width, (bottom - clientY) / height];
  };
  let [from, dragged] = [];
  map.onpointerdown = (event) => {
    [from, dragged] = [event.pointerType === "mouse" && event.button === 0 && pointer(event)];
    if (from) map.setPointerCapture(event.pointerId);
  };
  map.onpointermove = (event) => {
    const to = pointer(event);
    if (from && to.every((share, at) => Math.abs(share - from[at]) > 0.02)) {
      dragged = [0, 1].flatMap((at) => [from[at], Math.min(1, Math.max(0, to[at]))].sort((a, b) => a - b));
      Object.assign(lasso, { hidden: false, style: `inset: ${[1 - dragged[3], 1 - dragged[1], dragged[2], dragged[0]].map((share) => `${100 * share}%`).join(" ")}` });
    } else if (!from && event.pointerType === "mouse" && !isPinned(space, side()) && box.parentElement.matches(":not(.two)")) {
      side().row = nearestTo(side(), to);
      drawRing(box.querySelector(".ring"), side(), side().row);
      showRow(box, space, side(), side().row);
    }
  };
  map.onpointerup = () => ([from, lasso.hidden] = [null, true]);
  map.onclick = (event) => {
    const [x, y] = pointer(event);
    const star = side().guides.find(({ typed, positions: [[across, up] = []] }) => typed && Math.hypot(across - x, up - y) * map.clientWidth < 9);
    if (dragged) zoomTo(space, dragged);
    else if (star) space.change(Object.fromEntries(Object.entries(star.typed).map(([name, text]) => [`${space.name}.${name}`, text])));
    else pin(nearestTo(side(), [x, y]));
  };
  map.ondblclick = () => space.change({ [`${space.name}-zoom`]: null });
  map.onkeydown = (event) => {
    if (event.altKey || event.metaKey || event.ctrlKey) return; // With these, the keys are the browser's.
    if (event.key === "Escape") space.change(pinOf(space, side(), null));
    if (event.key === "Enter") pin(side().row);
    if (event.key === "+" || event.key === "-") zoomBy(space, side(), event.key === "+" ? 0.5 : 2);
    if (!(event.key in ARROWS)) return;
    event.preventDefault();
    // The next row in that direction, as straight ahead as may be. At the edge, the row itself.
    const [[right, up], here] = [ARROWS[event.key], positionOf(side(), side().row)];
    pin(least([side().row, ...side().rows], (row) => {
      const [x, y] = positionOf(side(), row).map((share, at) => (side().axes[at].role === "result" ? 0 : share - here[at]));
      return x * right + y * up > 0 ? x * right + y * up + 3 * Math.abs(x * up + y * right) : Infinity;
    }), { inPlace: event.repeat });
  };
  new ResizeObserver(() => side() && paint(map.querySelector("canvas"), space, side())).observe(map);
}

export async function start(data, name) {
  const space = { ...(await open(data)), name, pools: [], change: (changes, how) => choose({ at: name, ...changes }, how) };
  const root = byId(name);
  const boxes = [...root.querySelectorAll(".side")];
  let view;
  reveal(name);
  addControls(root, space, boxes, () => view);
  boxes.forEach((box, number) => listenToMap(box, space, () => view?.sides[number]));
  root.querySelector(".zoom-in").onclick = () => zoomBy(space, view.sides[0], 0.5);
  root.querySelector(".zoom-out").onclick = () => space.change({ [`${name}-zoom`]: null });
  root.querySelector(".unpin").onclick = () => space.change(pinOf(space, view.sides[0], null));
  watch((key) => key.startsWith(name), () => {
    view = viewOf(space);
    layOut(space, view);
    root.querySelector(".sides").classList.toggle("two", view.sides.length > 1);
    boxes[1].hidden = view.sides.length < 2;
    showControls(root, space, boxes, view);
    for (const side of view.sides) showSide(boxes[side.number], space, side, view);
  });
}
