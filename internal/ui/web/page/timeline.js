// Threads by time. The server paints the picture at the size of the screen, and each zoom asks for a new one.

import { ask, offline, Refusal } from "./ask.js";
import { activities, lineColour } from "./colours.js";
import { h, refill, showTip, svg } from "./dom.js";
import { card, empty, heading, legend, link, notes, toggle } from "./parts.js";
import { bins, brush, linear, pointIn, ruler } from "./plot.js";
import { regionChoice, regionColumns } from "./regions.js";
import { amend, current, go } from "./state.js";
import { table } from "./table.js";
import { capital, counted, quantity } from "./words.js";

const namesWidth = 64, shortestSpan = 1e-7;

/** @param {Scene} scene */
export async function timelineView(scene) {
  const { state, overview } = scene, width = scene.width - namesWidth;
  const span = offline ? "" : state.span, threads = offline ? "" : state.threads;
  const picture = await ask("timeline", { run: state.run, threads, span, shade: state.shade, bins: Math.floor(width) });
  const { from, until, first } = picture;
  const height = Math.min(first.length * 72, Math.max(innerHeight - 380, 240), 800);
  const area = h("div", { class: "cells timeline", "data-key": "timeline", tabindex: offline ? undefined : 0 }, paint(picture, width, height), arrows(picture, width, height));
  brush(area, width, {
    hover: (event, column, y) => describe(picture, overview.noun, event, (column + 0.5) / width, y),
    choose: offline ? undefined : (left, right) => right - left > 3 && go({ span: spanOf(picture, left / width, (right + 1) / width) }),
  });
  if (!offline) steer(area, picture);
  const shades = picture.shades.filter(({ colour }) => state.shade || colour >= 0).sort((a, b) => a.colour - b.colour);
  return [
    heading("Timeline", `${counted(picture.count, overview.noun)} ${span ? `for ${quantity(until - from, "s")} from ${moment(picture, from)}` : `over ${quantity(until, "s")}`}`,
      toggle("shade", state.shade, [["", "By function"], ["waiting", "By waiting"]]), !offline && zoomButtons(picture, span)),
    card("",
      h("div", { class: "card-head" }, legend(shades.map((each) => [colourOf(each), nameOf(each)])), shades.length < picture.shades.length && notes(["Other regions are pale."])),
      h("div", { class: "heat", style: { "grid-template-columns": `${namesWidth}px ${width}px` } },
        h("div", { class: "corner" }, capital(overview.noun)), ruler(timeScale(picture, width), "left"), ruler(bins(first, 2 * height), "top"), area)),
    notes(remarks(picture, overview.noun)),
    span && spanProfile(scene),
  ];
}

/** @param {TimelinePicture} picture
 * @param {string} noun */
function remarks({ count, first, traced, hasTraces, crowded, arrows: drawn }, noun) {
  return [
    offline ? "Open the run itself with stint view to zoom." : "Drag to choose a span. Ctrl and the wheel, or + and −, zoom; Shift and the wheel, or ← and →, move.",
    count > first.length && `Each row shows the first ${noun} of about ${Math.round(count / first.length)}. Choose a range to see them all.`,
    !traced && `A column shows how its time was divided, but not in what order. ${hasTraces ? "Zoom in to see single calls." : "stint run --trace records single calls."}`,
    traced && "Timed calls are exact. Where a function was only sampled, its begin and end are estimates.",
    drawn.length > 0 && "A line is a message, from the start of its send to the end of its receive.",
    crowded && "Zoom in further to see the messages.",
  ];
}

/** @param {Shade} shade */
function nameOf({ name, activity }) {
  return name === activity ? activities[activity] : name;
}

/** @param {Shade} shade */
function colourOf({ name, activity, colour }) {
  if (colour >= 0) return lineColour(colour);
  return name === activity ? `var(--${activity})` : `color-mix(in srgb, var(--${activity}) 30%, var(--surface))`;
}

/** @param {TimelinePicture} picture
 * @param {number} width
 * @param {number} height */
function paint({ lines, columns, shades, first }, width, height) {
  const canvas = h("canvas", {
    width: Math.round(width * devicePixelRatio), height: Math.round(height * devicePixelRatio),
    role: "img", "aria-label": "Timeline of threads", style: { width: `${width}px`, height: `${height}px` },
  });
  // A canvas cannot use the style sheet's colours until an element has resolved them.
  const probe = document.body.appendChild(h("i")), resolved = new Map();
  for (const colour of new Set(shades.map(colourOf))) {
    probe.style.color = colour;
    resolved.set(colour, getComputedStyle(probe).color);
  }
  probe.remove();
  const pen = canvas.getContext("2d"), linesARow = lines.length / first.length, gap = height / first.length >= 12 ? 3 * devicePixelRatio : 0;
  const rowHeight = canvas.height / first.length, x = (/** @type {number} */ column) => Math.round((column * canvas.width) / columns);
  const paths = new Map([...resolved.keys()].map((colour) => [colour, new Path2D()])), pathOf = shades.map((each) => paths.get(colourOf(each)));
  lines.forEach((runs, line) => {
    const y = (/** @type {number} */ part) => Math.round(Math.floor(line / linesARow) * rowHeight + (((line % linesARow) + part) / linesARow) * (rowHeight - gap));
    for (let i = 0, column = 0; i < runs.length; column += runs[i + 1], i += 2) {
      pathOf[runs[i]]?.rect(x(column), y(0), x(column + runs[i + 1]) - x(column), y(1) - y(0));
    }
  });
  for (const [colour, path] of paths) {
    if (pen) pen.fillStyle = resolved.get(colour);
    pen?.fill(path);
  }
  return canvas;
}

/** @param {TimelinePicture} picture
 * @param {number} width
 * @param {number} height */
function arrows({ arrows: messages, from, until, first }, width, height) {
  const x = (/** @type {number} */ time) => ((time - from) / (until - from)) * width, y = (/** @type {number} */ row) => ((row + 0.5) / first.length) * height;
  return svg("svg", { class: "arrows", width, height }, messages.flatMap(({ rows, times }) => [
    svg("line", { x1: x(times[0]), y1: y(rows[0]), x2: x(times[1]), y2: y(rows[1]) }), svg("circle", { cx: x(times[1]), cy: y(rows[1]), r: 2.5 }),
  ]));
}

/** Shows what lies under the pointer.
 * @param {TimelinePicture} picture
 * @param {string} noun
 * @param {PointerEvent} event
 * @param {number} x from 0 to 1
 * @param {number} y */
function describe(picture, noun, event, x, y) {
  const { lines, columns, shades, first, from, until } = picture, runs = lines[Math.floor(y * lines.length)];
  const time = from + x * (until - from), row = Math.floor(y * first.length);
  let i = 0;
  for (let column = runs[1]; column <= x * columns && i + 2 < runs.length; column += runs[i + 1]) i += 2;
  const near = picture.arrows.find(({ rows, times }) => rows[1] === row && Math.abs(times[1] - time) < (until - from) / 200);
  /** @type {[string, string][]} */
  const facts = [[capital(noun), first[row]], ["At", moment(picture, time)]];
  if (near) facts.push([`Message from ${first[near.rows[0]]}`, `${quantity(near.bytes, "bytes")} in ${quantity(near.times[1] - near.times[0], "s")}`]);
  showTip(event, runs[i] < 0 ? "Nothing recorded" : nameOf(shades[runs[i]]), facts);
}

/** The digits that tell two pixels apart.
 * @param {number} length */
function digitsFor(length) {
  return Math.min(Math.max(Math.ceil(3 - Math.log10(length)), 0), 12);
}

/** @param {TimelinePicture} picture
 * @param {number} time */
function moment({ from, until }, time) {
  return `${time.toFixed(Math.max(digitsFor(until - from) - 1, 0))} s`;
}

/** Far into a run, a short span is labelled from its own start.
 * @param {TimelinePicture} picture
 * @param {number} width */
function timeScale({ from, until }, width) {
  const options = { count: Math.floor(width / 110), exact: true }, isShort = until - from < until / 1000;
  const { at, ticks } = isShort ? linear(0, until - from, "s", options) : linear(from, until, "s", options);
  return { at, ticks: ticks.filter(([time]) => at(time) < 0.97).map(([time, text]) => /** @type {[number, string]} */ ([time, isShort ? `+${text}` : text])) };
}

/** Returns the span between two places of a picture, which may lie outside it. It keeps its length at the run's ends.
 * @param {{from: number, until: number, end: number}} picture
 * @param {number} left
 * @param {number} right */
function spanOf({ from, until, end }, left, right) {
  const length = Math.max((right - left) * (until - from), shortestSpan), start = Math.min(Math.max(from + left * (until - from), 0), end - length);
  return length >= end * 0.999 ? "" : [start, start + length].map((time) => Number(time.toFixed(digitsFor(length)))).join(":");
}

/** @type {Record<string, [left: number, right: number]>} */
const moves = { ArrowLeft: [-0.25, 0.75], "-": [-0.5, 1.5], "+": [0.25, 0.75], ArrowRight: [0.25, 1.25] };

/** Each move starts from the address, which may be ahead of the picture.
 * @param {HTMLElement} area
 * @param {TimelinePicture} picture */
function steer(area, { end }) {
  const move = (/** @type {Event} */ event, /** @type {number} */ left, /** @type {number} */ right) => {
    const [from = 0, until = end] = current().span.split(":").filter(Boolean).map(Number);
    event.preventDefault();
    amend({ span: spanOf({ from, until, end }, left, right) });
  };
  area.onkeydown = (event) => event.key in moves && move(event, ...moves[event.key]);
  area.addEventListener("wheel", (event) => {
    const notches = Math.min(Math.max((event.deltaX + event.deltaY) / 100, -2), 2);
    if (event.ctrlKey || event.metaKey) {
      const { x } = pointIn(event, area), factor = 1.5 ** notches;
      move(event, x - x * factor, x + (1 - x) * factor);
    } else if (event.shiftKey || Math.abs(event.deltaX) > Math.abs(event.deltaY)) {
      move(event, notches / 8, 1 + notches / 8);
    }
  }, { passive: false });
}

/** @param {TimelinePicture} picture
 * @param {string} span */
function zoomButtons(picture, span) {
  const labels = { ArrowLeft: ["‹", "Earlier"], "-": ["−", "Zoom out"], "+": ["+", "Zoom in"], ArrowRight: ["›", "Later"] };
  return h("div", { class: "controls" }, span && link({ span: "" }, "Whole run"), h("div", { class: "toggle", role: "group", "aria-label": "Zoom" },
    Object.entries(labels).map(([key, [sign, title]]) =>
      h("button", { title, "aria-label": title, "data-key": title, onclick: () => go({ span: spanOf(picture, ...moves[key]) }) }, sign))));
}

/** Adding up a span reads every thread, so it follows the picture once that has come to rest.
 * @param {Scene} scene */
function spanProfile({ state, overview }) {
  const rest = 250, content = h("div", { class: "span-profile" }, empty("Adding up…"));
  setTimeout(async () => {
    if (!content.isConnected) return;
    try {
      const answer = await ask("regions", { run: state.run, threads: state.threads, span: state.span, metric: "time", top: 50 });
      refill(content, [table(answer.rows, regionColumns(answer, overview), { ...regionChoice(state), limit: 10 }),
        h("p", { class: "next" }, h("code", {}, `stint summary --span ${state.span} ${overview.source}`))]);
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      refill(content, [empty(capital(error.message))]);
    }
  }, rest);
  return card("The profile of this span", content);
}
