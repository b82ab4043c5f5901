// Downloads have the page's own charts and trees, and handouts have its charts.
//
// A picture is laid out on a sheet that is out of sight. Its drawings and lines of text are then copied to one SVG, each
// at its place, with what the style sheets gave it as attributes. So the file needs nothing else, in any program.

import { render } from "preact";
import { isolated } from "../bidi";
import type { Part, Picture } from "../protocol";
import { Chart } from "./Chart";
import { textOf } from "./Line";
import { Tree } from "./Tree";

const SVG = "http://www.w3.org/2000/svg";
const PAINT = [
  "fill",
  "fill-opacity",
  "stroke",
  "stroke-opacity",
  "stroke-width",
  "stroke-dasharray",
  "stroke-linecap",
];
const TYPE = ["font-family", "font-size", "font-weight", "text-anchor", "dominant-baseline"];
const LONGEST_TITLE = 140;
const LINE_OF_TITLE = /\S.{0,75}(?=\s|$)|\S{76}/gu;
const NOT_IN_XML = /[^\t\n\r\u0020-\ud7ff\ue000-\ufffd\u{10000}-\u{10ffff}]/gu;
const [SHARPNESS, LARGEST_AREA, LONGEST_SIDE] = [2, 16e6, 16e3]; // the last two are what every browser's canvas can be

/** A part's picture stands alone, so it has a title, and a tree has the lines that follow it on the page. */
export function svgOfPart({ source, chart, panels }: Part): string {
  const lines = chart ? [] : panels.flatMap((panel) => (panel.kind === "line" ? [textOf(panel.line)] : []));
  return svgOf(chart ?? panels.find((panel) => panel.kind === "tree"), chart?.title ?? source, lines);
}

export function svgOf(picture: Picture | undefined, title = "", notes: string[] = []): string {
  if (!picture) return "";
  const sheet = document.body.appendChild(Object.assign(document.createElement("div"), { className: "sheet" }));
  const short = title.length > LONGEST_TITLE ? `${title.slice(0, LONGEST_TITLE)}…` : title;
  render(
    <>
      {short.match(LINE_OF_TITLE)?.map((line) => (
        <p>{isolated(line)}</p>
      ))}
      {picture.kind === "chart" ? <Chart chart={picture} /> : <Tree {...picture} />}
      {notes.map((note) => (
        <p class="note">{isolated(note)}</p>
      ))}
    </>,
    sheet,
  );
  const text = new XMLSerializer().serializeToString(copyOf(sheet));
  render(null, sheet);
  sheet.remove();
  return text.replace(NOT_IN_XML, "\ufffd");
}

export async function pngOf(svg: string): Promise<Blob> {
  const image = Object.assign(new Image(), { src: URL.createObjectURL(new Blob([svg], { type: "image/svg+xml" })) });
  await image.decode();
  const { width, height } = image;
  const scale = Math.min(SHARPNESS, Math.sqrt(LARGEST_AREA / width / height), LONGEST_SIDE / Math.max(width, height));
  const canvas = new OffscreenCanvas(scale * width, scale * height);
  canvas.getContext("2d")?.drawImage(image, 0, 0, canvas.width, canvas.height);
  URL.revokeObjectURL(image.src);
  return canvas.convertToBlob();
}

function copyOf(sheet: HTMLElement): Element {
  const frame = sheet.getBoundingClientRect();
  const size = { width: Math.ceil(frame.width), height: Math.ceil(frame.height) };
  const root = set(document.createElementNS(SVG, "svg"), { ...size, viewBox: `0 0 ${size.width} ${size.height}` });
  root.append(set(document.createElementNS(SVG, "rect"), { ...size, fill: "white" }));
  for (const item of sheet.querySelectorAll("svg, p, figcaption, span")) {
    const { left, top, width, height } = item.getBoundingClientRect();
    const [x, y] = [left - frame.left, top - frame.top];
    if (item instanceof SVGElement) {
      root.append(set(styledCopy(item, {}), { x, y, width, height, overflow: "visible" }));
    } else {
      const text = Object.assign(document.createElementNS(SVG, "text"), { textContent: item.textContent });
      const look = { ...lookOf(item, TYPE), fill: getComputedStyle(item).color, "dominant-baseline": "central" };
      root.append(set(text, { ...look, x, y: y + height / 2 }));
    }
  }
  return root;
}

/** The copy has as attributes whatever of its look differs from what it `inherits`. */
function styledCopy(original: Element, inherits: Record<string, string>): Element {
  const [copy, look] = [document.createElementNS(SVG, original.localName), lookOf(original, [...PAINT, ...TYPE])];
  const plain = [...original.attributes].filter(
    ({ name }) => !(name in look || /^(class$|style$|aria-|xmlns)/.test(name)),
  );
  set(copy, Object.fromEntries(plain.map(({ name, value }) => [name, value])));
  set(copy, Object.fromEntries(Object.entries(look).filter(([name, value]) => value !== inherits[name])));
  for (const child of original.childNodes)
    copy.append(child instanceof Element ? styledCopy(child, look) : child.cloneNode());
  return copy;
}

function lookOf(element: Element, names: string[]): Record<string, string> {
  const style = getComputedStyle(element);
  return Object.fromEntries(names.map((name) => [name, style.getPropertyValue(name)]));
}

function set(element: Element, attributes: Record<string, string | number>): Element {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
  return element;
}
