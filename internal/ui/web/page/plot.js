// Axes, and the ways to point at a plot.

import { h, hideTip, svg } from "./dom.js";
import { scaleOf } from "./words.js";

/** @typedef {{at: (value: number) => number, ticks: [value: number, label: string][]}} Scale `at` maps a value to 0…1 */

/** A scale with round ticks.
 * @param {number} low
 * @param {number} high
 * @param {string} unit
 * @param {{count?: number, exact?: boolean}} options an exact scale is not widened to its ticks
 * @returns {Scale} */
export function linear(low, high, unit, { count = 5, exact = false } = {}) {
  if (!(high > low)) high = low + (Math.abs(low) || 1);
  const [suffix, size] = scaleOf(Math.max(Math.abs(low), Math.abs(high)), unit);
  const rough = (high - low) / size / count, power = 10 ** Math.floor(Math.log10(rough));
  const step = power * ([1, 2, 2.5, 5].find((factor) => factor * power >= rough) ?? 10);
  const [from, to] = exact ? [Math.ceil, Math.floor] : [Math.floor, Math.ceil];
  const first = from(low / size / step), last = to(high / size / step);
  if (!exact) [low, high] = [first * step * size, last * step * size];
  const label = (/** @type {number} */ value) => (value === 0 ? "0" : value.toLocaleString("en-US", { maximumSignificantDigits: 8 }) + suffix);
  return {
    at: (value) => (value - low) / (high - low),
    ticks: Array.from({ length: Math.min(last - first + 1, 2 * count + 2) }, (_, i) => [(first + i) * step * size, label((first + i) * step)]),
  };
}

/** A scale with a tick at each of some values, which is logarithmic if they span a wide range.
 * @param {number[]} values
 * @returns {Scale} */
export function through(values) {
  const low = Math.min(...values), high = Math.max(...values);
  const map = low > 0 && high >= 8 * low ? Math.log : Number;
  return {
    at: (value) => (high > low ? 0.04 + (0.92 * (map(value) - map(low))) / (map(high) - map(low)) : 0.5),
    ticks: [...new Set(values)].sort((a, b) => a - b).map((value) => [value, value.toLocaleString("en-US")]),
  };
}

/** A scale of bins, from 0 to their number, with as many of their names as fit.
 * @param {string[]} names
 * @param {number} pixels
 * @returns {Scale} */
export function bins(names, pixels) {
  const room = 8 * Math.max(...names.map((name) => name.length)) + 18;
  const every = Math.ceil(names.length / Math.max(Math.floor(pixels / room), 1));
  const at = (/** @type {number} */ value) => value / names.length, ranks = names.map(Number), last = ranks[ranks.length - 1];
  if (every === 1 || !ranks.every(Number.isInteger) || last - ranks[0] < 2 * names.length / every) {
    return { at, ticks: names.flatMap((name, i) => (i % every ? [] : [/** @type {[number, string]} */ ([i + 0.5, name])])) };
  }
  const round = linear(ranks[0], last, "", { count: names.length / every, exact: true }).ticks.filter(([rank]) => Number.isInteger(rank));
  const byBin = new Map(round.map(([rank]) => [ranks.findLastIndex((first) => first <= rank) + 0.5, String(rank)]));
  return { at, ticks: [...byBin] };
}

/** Draws axes, and returns what turns values into pixels between them.
 * @param {{width: number, height: number, x: Scale, y: Scale, xTitle?: string, label: string}} options */
export function frame({ width, height, x, y, xTitle, label }) {
  const left = 14 + 6.6 * Math.max(...y.ticks.map(([, text]) => text.length), 2), right = width - 14, top = 10, bottom = height - (xTitle ? 42 : 24);
  const px = (/** @type {number} */ value) => left + x.at(value) * (right - left);
  const py = (/** @type {number} */ value) => bottom - y.at(value) * (bottom - top);
  let free = -Infinity;
  const xLabels = x.ticks.map(([value, text]) => {
    const half = 3.4 * text.length, fits = px(value) - half > free && px(value) + half <= width;
    if (fits) free = px(value) + half + 6;
    return fits && svg("text", { x: px(value), y: bottom + 17, "text-anchor": "middle" }, text);
  });
  const marks = svg("g");
  const image = svg("svg", { class: "plot", width, height, role: "img", "aria-label": label },
    y.ticks.flatMap(([value, text]) => [
      svg("line", { class: value ? "grid" : "axis", x1: left, x2: right, y1: py(value), y2: py(value) }),
      svg("text", { x: left - 8, y: py(value) + 4, "text-anchor": "end" }, text),
    ]),
    xLabels, xTitle && svg("text", { x: (left + right) / 2, y: height - 4, "text-anchor": "middle" }, xTitle), marks);
  const area = h("div", { class: "area", style: { left: `${left}px`, top: `${top}px`, width: `${right - left}px`, height: `${bottom - top}px` } });
  return { element: h("div", { class: "figure" }, image, area), marks, area, px, py };
}

/** Returns where the pointer is in an element, from 0 to just under 1 on each side.
 * @param {MouseEvent} event
 * @param {Element} element */
export function pointIn(event, element) {
  const box = element.getBoundingClientRect(), hold = (/** @type {number} */ share) => Math.min(Math.max(share, 0), 1 - 1e-9);
  return { x: hold((event.clientX - box.left) / box.width), y: hold((event.clientY - box.top) / box.height) };
}

/** Lets the pointer hover over, click on and drag across some columns of an area.
 * @param {HTMLElement} area
 * @param {number} count
 * @param {{hover: (event: PointerEvent, column: number, y: number) => void, choose?: (from: number, to: number, y: number) => void}} actions */
export function brush(area, count, { hover, choose }) {
  const band = h("i", { class: "band", hidden: true });
  /** @type {number | undefined} */
  let anchor;
  const track = (/** @type {PointerEvent} */ event) => {
    const { x, y } = pointIn(event, area), column = Math.floor(x * count);
    const from = Math.min(anchor ?? column, column), to = Math.max(anchor ?? column, column);
    Object.assign(band.style, { left: `${(100 * from) / count}%`, width: `${(100 * (to - from + 1)) / count}%` });
    band.hidden = false;
    return { column, from, to, y };
  };
  area.append(band);
  area.classList.toggle("choosable", Boolean(choose));
  area.onpointermove = (event) => {
    const { column, y } = track(event);
    hover(event, column, y);
  };
  area.onpointerleave = () => {
    band.hidden = true;
    hideTip();
  };
  if (!choose) return;
  area.onpointerdown = (event) => {
    if (event.button !== 0) return;
    anchor = track(event).column;
    area.setPointerCapture(event.pointerId);
  };
  area.onpointerup = (event) => {
    const { from, to, y } = track(event);
    if (anchor !== undefined) choose(from, to, y);
    anchor = undefined;
  };
}

/** Paints a grid of cells, with a hairline between those that are large enough.
 * @param {{width: number, height: number, columns: number, rows: number, label: string}} shape
 * @param {(row: number, column: number) => string | null} colourOf */
export function cells({ width, height, columns, rows, label }, colourOf) {
  const canvas = h("canvas", {
    width: Math.round(width * devicePixelRatio), height: Math.round(height * devicePixelRatio),
    role: "img", "aria-label": label, style: { width: `${width}px`, height: `${height}px` },
  });
  const pen = canvas.getContext("2d");
  const x = (/** @type {number} */ column) => Math.round((column * canvas.width) / columns);
  const y = (/** @type {number} */ row) => Math.round((row * canvas.height) / rows);
  const xGap = Number(width / columns >= 8), yGap = Number(height / rows >= 8);
  for (let row = 0; pen && row < rows; row++) {
    for (let column = 0; column < columns; column++) {
      const colour = colourOf(row, column);
      if (!colour) continue;
      pen.fillStyle = colour;
      pen.fillRect(x(column), y(row), x(column + 1) - x(column) - xGap, y(row + 1) - y(row) - yGap);
    }
  }
  return canvas;
}

/** The labels of a scale, as a strip to lay beside a canvas.
 * @param {Scale} scale
 * @param {"left" | "top"} side the property that places each label */
export function ruler(scale, side) {
  return h("div", { class: `ruler ${side}` }, scale.ticks.map(([value, text]) => h("span", { style: { [side]: `${100 * scale.at(value)}%` } }, text)));
}
