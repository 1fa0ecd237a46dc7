// The first column of a result against its other numbers: lines over time, and otherwise bars.

import { faint, isNumeric } from "./dom.js";

const [WIDTH, HEIGHT, LEFT, TOP, BOTTOM] = [1000, 400, 70, 36, 30];
const COLOURS = ["#1685a6", "#e08a1e", "#4c9f56", "#b455a8", "#c94f45"];
const MOST_LABELS = 8;

/** @type {(tag: string, attributes: Record<string, string | number>, ...children: (Node | string)[]) => Element} */
function shape(tag, attributes, ...children) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, `${value}`);
  made.append(...children);
  return made;
}

/**
 * Round numbers that take in all the values, and zero.
 * @param {number[]} values
 */
function ticksFor(values) {
  const [low, high] = [Math.min(0, ...values), Math.max(0, ...values)];
  const rough = (high - low || 1) / 5;
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * ([1, 2, 5].find((factor) => factor * power >= rough) ?? 10);
  const first = Math.floor(low / step);
  return Array.from({ length: Math.max(Math.ceil(high / step) - first, 1) + 1 }, (_, i) => (first + i) * step);
}

/** @param {import("./api.js").Result} result */
export function chart({ columns, rows: unsorted }) {
  const series = columns.flatMap((column, i) => (i > 0 && isNumeric(column) ? [i] : [])).slice(0, COLOURS.length);
  const isOverTime = columns[0].type.startsWith("date");
  /** @param {(string | null)[]} row */
  const timeOf = (row) => Date.parse(`${row[0]}${row[0]?.includes(" ") ? "Z" : ""}`);
  const rows = isOverTime ? unsorted.filter((row) => row[0]).sort((a, b) => timeOf(a) - timeOf(b)) : unsorted;
  if (series.length === 0 || rows.length === 0) return faint("A chart needs rows, and a number after the first column.");

  const ticks = ticksFor(rows.flatMap((row) => series.map((i) => Number(row[i]))));
  /** @param {number} value */
  const y = (value) => HEIGHT - BOTTOM - ((value - ticks[0]) / (ticks[ticks.length - 1] - ticks[0])) * (HEIGHT - TOP - BOTTOM);
  const room = WIDTH - 2 * LEFT;
  const [start, span] = [timeOf(rows[0]), timeOf(rows[rows.length - 1]) - timeOf(rows[0]) || 1];
  const xs = rows.map((row, i) => LEFT + room * (isOverTime ? (timeOf(row) - start) / span : (i + 0.5) / rows.length));
  const svg = shape("svg", { class: "chart", viewBox: `0 0 ${WIDTH} ${HEIGHT}`, role: "img" });

  for (const tick of ticks) {
    const text = tick.toLocaleString("en", { notation: "compact", maximumSignificantDigits: 3 });
    svg.append(shape("line", { x1: LEFT, x2: LEFT + room, y1: y(tick), y2: y(tick) }));
    svg.append(shape("text", { x: LEFT - 8, y: y(tick) + 4, "text-anchor": "end" }, text));
  }
  let labelled = -Infinity;
  rows.forEach((row, i) => {
    const text = (row[0] ?? "NULL").slice(0, 19);
    if (xs[i] - labelled < Math.min(room / MOST_LABELS + 30, 8 * text.length + 12)) return;
    svg.append(shape("text", { x: (labelled = xs[i]), y: HEIGHT - 8, "text-anchor": "middle" }, text));
  });
  series.forEach((column, place) => {
    const fill = COLOURS[place];
    svg.append(shape("rect", { x: LEFT + 170 * place, y: 6, width: 10, height: 10, fill }));
    svg.append(shape("text", { x: LEFT + 170 * place + 16, y: 15 }, columns[column].name.slice(0, 20)));
    const points = rows.flatMap((row, i) => (row[column] === null ? [] : [{ x: xs[i], y: y(Number(row[column])), row }]));
    if (isOverTime) svg.append(shape("polyline", { points: points.map((at) => `${at.x},${at.y}`).join(" "), stroke: fill }));
    const width = (0.8 * room) / rows.length / series.length;
    for (const at of points) {
      const tip = shape("title", {}, `${at.row[0]}: ${at.row[column]}`);
      const bar = { x: at.x + (place - series.length / 2) * width, y: Math.min(at.y, y(0)), width, height: Math.abs(at.y - y(0)) };
      svg.append(isOverTime ? shape("circle", { cx: at.x, cy: at.y, r: 2.5, fill }, tip) : shape("rect", { ...bar, fill }, tip));
    }
  });
  return svg;
}
