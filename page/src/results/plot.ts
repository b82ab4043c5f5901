// Charts are drawn by Observable Plot.

import * as Plot from "@observablehq/plot";
import {
  symbol,
  symbolCircle,
  symbolCross,
  symbolDiamond,
  symbolSquare,
  symbolStar,
  symbolTriangle,
  symbolWye,
} from "d3-shape";
import { isolated } from "../bidi";
import type { Chart, Point, Series } from "../protocol";

const COLOURS = 7;
// Lines differ in more than colour.
const SYMBOLS = [symbolCircle, symbolSquare, symbolTriangle, symbolDiamond, symbolCross, symbolStar, symbolWye];
const DASHES = ["none", "7 3", "2 3", "9 3 2 3"];
const MOST_SYMBOLS = 45;

export function colourOf(n: number): string {
  return `var(--series-${n % COLOURS})`;
}

export function dashesOf(chart: Chart, n: number): string {
  return (hasSymbols(chart) ? "none" : DASHES[n % DASHES.length]) ?? "none";
}

/** This gives the outline of a line's marker, if it has one. */
export function symbolOf(chart: Chart, n: number): string {
  return (hasSymbols(chart) && symbol(shapeOf(n), 48)()) || "";
}

/** Each time that the colours come round again, they get other shapes. */
function shapeOf(n: number) {
  return SYMBOLS[(n + Math.floor(n / COLOURS)) % SYMBOLS.length];
}

function hasSymbols(chart: Chart): boolean {
  return chart.series.every(({ points }) => points.length <= MOST_SYMBOLS);
}

/** A chart is drawn with text whose size is `em` pixels. */
export function plot(chart: Chart, width: number, em: number): Element {
  const points = chart.series.flatMap((series) => series.points);
  const [xs, ys] = [points.map(([x]) => x), points.map(([, y]) => y)];
  const [left, right, peak] = [Math.min(...xs), Math.max(...xs), Math.max(...ys)];
  const [isRegions, isChance] = [chart.form === "regions", chart.isOfChances];
  const isFlat = isRegions && !chart.up;
  const isSlanted = chart.categories.some(
    (name) => 0.6 * em * name.length > (width - 5 * em) / chart.categories.length,
  );
  const slant = isSlanted ? 0.4 * em * Math.max(...chart.categories.map((name) => name.length)) : 0;
  const height = isFlat ? 7 * em : Math.min(Math.max(width * 0.55, 20 * em), 27 * em);
  const pad = Math.max(chart.gap * (isRegions ? 0.5 : 0.6), isRegions ? 0 : (right - left) / 80);
  const room = {
    peak,
    height: height - 5.4 * em,
    column: (width * chart.gap) / (right - left + 2 * pad),
  };
  const upTicks = chart.form === "dots" || isRegions ? wholeTicks(ys, 6, !isRegions) : 6;
  const upLetters = Math.max(
    4,
    (isChance ? percent : figure)(Number((Math.max(peak, -Math.min(...ys)) / 3).toPrecision(1))).length + 1,
  );

  const svg = Plot.plot({
    className: "plot",
    width,
    height: height + slant,
    marginTop: (isFlat ? 0.5 : 2.2) * em,
    marginRight: em,
    marginBottom: 3.2 * em + slant,
    marginLeft: isFlat ? em : Math.max(0.65 * em * (upLetters + 2), slant / 2),
    ariaLabel: `A chart of ${chart.title}`,
    x: { domain: [left - pad, right + pad] },
    y: { zero: !isRegions && chart.up !== "", nice: !isRegions },
    marks: [
      isRegions ? null : Plot.gridY({ ticks: upTicks, stroke: "var(--rule)", strokeOpacity: 1 }),
      acrossAxis(chart, xs, (width - 5 * em) / em, isSlanted),
      Plot.axisY({
        ...named(chart.up),
        ticks: isFlat ? [] : upTicks,
        tickSize: 0,
        tickFormat: isChance ? percent : figure,
      }),
      // Dots are drawn over the bars that they are compared with.
      ...chart.series.map((series, n) => (series.look === "dots" ? null : marksOf(chart, series, n, room))),
      ...chart.series.map((series, n) => (series.look === "dots" ? marksOf(chart, series, n, room) : null)),
      isRegions ? regionTips(chart) : tips(chart),
    ],
  });
  svg.querySelector("style")?.remove(); // the page's policy forbids it, and its own sheet does the job
  svg.setAttribute("role", "img");
  return svg;
}

function named(label: string) {
  return { label: label || null, labelArrow: false };
}

function percent(share: number): string {
  return `${figure(100 * share)}%`;
}

function figure(x: number): string {
  const [size, rounded] = [Math.abs(x), Number(x.toPrecision(14))];
  return x && (size >= 1e9 || size < 1e-4) ? rounded.toExponential() : `${rounded}`;
}

/** Ticks are kept to whole numbers, since Plot would put some between them where they are few. */
function wholeTicks(values: number[], most: number, fromZero = false): number | number[] {
  const [low, high] = [fromZero ? 0 : Math.min(...values), Math.ceil(Math.max(...values))];
  const isWhole = fromZero || values.every(Number.isInteger);
  return isWhole && high - low <= most ? Array.from({ length: high - low + 1 }, (_, n) => low + n) : most;
}

function acrossAxis(chart: Chart, xs: number[], ems: number, isSlanted: boolean): Plot.Markish {
  const { categories } = chart;
  if (!categories.length) {
    const [low, high] = [Math.min(...xs), Math.max(...xs)];
    const step = 10 ** Math.floor(Math.log10((high - low) / 4 || 1));
    const letters = Math.max(...[low, high].map((x) => figure((Math.round(x / step) + 1) * step).length));
    const most = Math.floor(ems / (0.65 * letters + 0.7));
    const ticks = wholeTicks(xs, most);
    return Plot.axisX({
      ...named(chart.across),
      labelAnchor: "center",
      ticks: ticks === most ? Math.min(Math.max(most / 1.6, 2), 10) : ticks,
      tickSize: 4,
      tickFormat: figure,
    });
  }
  const step = Math.ceil((1.5 * categories.length) / ems);
  const ticks = categories.map((_, n) => n).filter((n) => n % step === 0);
  return Plot.axisX({
    label: null,
    ticks,
    tickSize: 0,
    tickFormat: (n) => isolated(categories[n] ?? ""),
    tickRotate: isSlanted ? -40 : 0,
  });
}

interface Room {
  peak: number;
  /** These are the height of the plotting area and the width of one outcome's column, in pixels. */
  height: number;
  column: number;
}

function marksOf(chart: Chart, series: Series, n: number, room: Room): Plot.Markish {
  const [{ points }, fill] = [series, colourOf(n)];
  const [x, y] = [(point: Point) => point[0], (point: Point) => point[1]];
  if (chart.form === "regions") {
    const [x1, x2] = [(p: Point) => x(p) - chart.gap / 2, (p: Point) => x(p) + chart.gap / 2];
    const inset = room.column > 9 ? 0.5 : 0;
    const [y1, y2] = [(p: Point) => y(p) - 0.5, (p: Point) => y(p) + 0.5];
    return Plot.rect(points, { x1, x2, y1, y2, fill, inset, shapeRendering: "crispEdges" });
  }
  if (chart.form === "lines") {
    const line = [...points, ...series.holes.map((x) => [x, 0] as const)].sort((a, b) => a[0] - b[0]);
    return [
      Plot.line(line, { x, y, stroke: fill, strokeWidth: 2, strokeDasharray: dashesOf(chart, n) }),
      hasSymbols(chart) ? Plot.dot(points, { x, y, fill, symbol: shapeOf(n), r: 3.6 }) : null,
    ];
  }
  if (!series.bar) {
    const dots = points.flatMap((point) => Array.from({ length: y(point) }, (_, row) => [x(point), row + 0.5]));
    return Plot.dot(dots, { fill, r: Math.max(Math.min(room.height / room.peak / 2.4, room.column / 2.8, 9), 1.5) });
  }
  const [breadth, shift] = series.bar;
  const x1 = (point: Point) => x(point) + shift - breadth / 2;
  const fillOpacity = series.look === "pale" ? 0.4 : 1;
  return Plot.rectY(points, { x1, x2: (point: Point) => x1(point) + breadth, y1: 0, y2: y, fill, fillOpacity });
}

const TIP = { x: "x", y: "y", title: "text", lineWidth: 40, lineHeight: 1.35, textPadding: 9 };

/** Each place gets one tip, which has the amount of every series there. */
function tips(chart: Chart): Plot.Markish {
  const places = new Map<number, { x: number; y: number; text: string }>();
  for (const { name, points } of chart.series) {
    for (const [x, y, key, amount] of points) {
      const tip = places.get(x) ?? { x, y, text: `${chart.tail ?? ""} ${key}`.trim() };
      places.set(x, { x, y: Math.max(y, tip.y), text: `${tip.text}\n${name && `${name}: `}${amount}` });
    }
  }
  const all = [...places.values()];
  return [
    Plot.ruleX(all, Plot.pointerX({ x: "x", strokeOpacity: 0.35, maxRadius: 200 })),
    Plot.tip(all, Plot.pointerX({ ...TIP, maxRadius: 200 })),
  ];
}

function regionTips({ series, across, up }: Chart): Plot.Markish {
  const all = series.flatMap(({ name, points }) =>
    points.map(([x, y, xText, yText]) => ({ x, y, text: `${across} ${xText}${up && `, ${up} ${yText}`}\n${name}` })),
  );
  return Plot.tip(all, Plot.pointer(TIP));
}
