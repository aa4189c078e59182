// Where a chart's boxes lie on the canvas, and how they look.

import type { Ink } from '../model/colors.ts';
import { ticks } from '../model/text.ts';

export const ROW = 19;
export const FONT = '12px system-ui, "Segoe UI", "Liberation Sans", sans-serif';
/** Half the width of the diamond of an instant. */
const DIAMOND = 5;

export interface Painted {
  start: number;
  end: number;
  depth: number;
  fill: string;
  text: string;
  faint?: boolean;
  instant?: boolean;
}

export interface Geometry {
  /** The window, in the chart's units, and the pixels to one of them. */
  start: number;
  end: number;
  scale: number;
  /** Where the boxes begin on the canvas. */
  left: number;
  top: number;
  width: number;
  height: number;
  scrollTop: number;
  ink: Ink;
}

export const yOf = (g: Geometry, depth: number): number => g.top + depth * ROW - g.scrollTop;
const xOf = (g: Geometry, value: number): number => g.left + (value - g.start) * g.scale;

/** The visible pixels of a box. `to` is below `from` if there are none. */
function edges(g: Geometry, box: Painted): [from: number, to: number] {
  const [from, to] = [xOf(g, box.start), xOf(g, box.end)];
  return box.instant ? [from - DIAMOND, from + DIAMOND] : [Math.max(g.left, from), Math.min(g.width, Math.max(to, from + 1))];
}

// Measuring every label on every frame would take longer than drawing it.
const widths = new Map<string, number>();

export function fitText(context: CanvasRenderingContext2D, text: string, room: number): string {
  let [used, kept, length] = [0, 0, 0];
  for (const character of text) {
    let width = widths.get(character);
    if (width === undefined) widths.set(character, (width = context.measureText(character).width));
    used += width;
    length += character.length;
    if (used > room) return kept > 1 ? `${text.slice(0, kept)}…` : '';
    if (used + 10 <= room) kept = length;
  }
  return text;
}

export function drawBoxes(context: CanvasRenderingContext2D, g: Geometry, boxes: Painted[]): void {
  const labelled: [box: Painted, x: number, y: number, room: number][] = [];
  // Parsing a colour is the dearest part of drawing a box, so each is set once.
  const byFill = new Map<string, Painted[]>();
  for (const box of boxes) if (!byFill.get(box.fill)?.push(box)) byFill.set(box.fill, [box]);
  for (const [fill, group] of byFill) {
    context.fillStyle = fill;
    for (const box of group) {
      const y = yOf(g, box.depth);
      const [from, to] = edges(g, box);
      if (to <= from || y < -ROW || y > g.height) continue;
      if (box.instant) diamond(context, from + DIAMOND, y + ROW / 2);
      else context.fillRect(from, y, to - from - (to - from > 3 ? 1 : 0), ROW - 1);
      if (to - from > 24) labelled.push([box, from + 4, y + ROW / 2, to - from - 8]);
    }
  }
  Object.assign(context, { font: FONT, textBaseline: 'middle', fillStyle: g.ink.text });
  for (const [box, x, y, room] of labelled) {
    context.globalAlpha = box.faint ? 0.55 : 1;
    context.fillText(fitText(context, box.text, room), x, y);
  }
  context.globalAlpha = 1;
}

function diamond(context: CanvasRenderingContext2D, x: number, y: number): void {
  context.beginPath();
  context.moveTo(x, y - DIAMOND - 1);
  context.lineTo(x + DIAMOND, y);
  context.lineTo(x, y + DIAMOND + 1);
  context.lineTo(x - DIAMOND, y);
  context.fill();
}

export function outline(context: CanvasRenderingContext2D, g: Geometry, box: Painted | undefined, color: string, lineWidth: number): void {
  if (!box) return;
  const [from, to] = edges(g, box);
  Object.assign(context, { strokeStyle: color, lineWidth });
  if (to > from) context.strokeRect(from + 0.5, yOf(g, box.depth) + 0.5, Math.max(1, to - from - 2), ROW - 2);
}

/** The grid goes under the boxes, and the ruler over them. */
export function drawAxis(context: CanvasRenderingContext2D, g: Geometry, part: 'grid' | 'ruler'): void {
  const marks = ticks(g.start, g.end, g.width - g.left, 110);
  if (part === 'ruler') {
    context.fillStyle = g.ink.background;
    context.fillRect(0, 0, g.width, g.top - 1);
  }
  context.fillStyle = g.ink.line;
  for (const { at } of marks) context.fillRect(Math.round(xOf(g, at)), 0, 1, part === 'grid' ? g.height : g.top);
  if (part === 'grid') return;
  context.fillRect(0, g.top - 2, g.width, 1);
  Object.assign(context, { font: FONT.replace('12', '11'), textBaseline: 'middle', fillStyle: g.ink.faint });
  for (const { at, label } of marks) context.fillText(label, xOf(g, at) + 5, g.top / 2);
}

export function boxAt<B extends Painted>(g: Geometry, boxes: B[], x: number, y: number): B | undefined {
  if (y < g.top || x < g.left) return undefined;
  const depth = Math.floor((y - g.top + g.scrollTop) / ROW);
  let [nearest, least] = [undefined as B | undefined, 2];
  for (const box of boxes) {
    if (box.depth !== depth) continue;
    const [from, to] = edges(g, box);
    const distance = Math.max(from - x, x - to, 0);
    if (to > from && distance < least) [nearest, least] = [box, distance];
  }
  return nearest;
}

/** The box that an arrow key leads to. Up and down prefer the most overlap, so they find the caller and the widest callee. */
export function neighbour<B extends Painted>(boxes: B[], from: B, key: string): B | undefined {
  const direction = key === 'ArrowDown' || key === 'ArrowRight' ? 1 : -1;
  const vertical = key === 'ArrowDown' || key === 'ArrowUp';
  const depth = from.depth + (vertical ? direction : 0);
  let [best, most] = [undefined as B | undefined, -Infinity];
  for (const box of boxes) {
    if (box.depth !== depth || (!vertical && (box.start - from.start) * direction <= 0)) continue;
    const score = vertical ? Math.min(box.end, from.end) - Math.max(box.start, from.start) : -Math.abs(box.start - from.start);
    if (score > most) [best, most] = [box, score];
  }
  return best;
}
