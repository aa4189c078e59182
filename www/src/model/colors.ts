// Colours for canvases and swatches. Fills are light under the light theme and
// deep under the dark one, so that one text colour can be read on all of them.

import type { Category } from 'tracefold';

/** Hue and chroma for Firefox Profiler's colour names. */
const TINTS = new Map<string, [hue: number, chroma: number]>([
  ['blue', [255, 0.13]],
  ['lightblue', [220, 0.09]],
  ['green', [148, 0.14]],
  ['lightgreen', [130, 0.11]],
  ['yellow', [95, 0.15]],
  ['orange', [58, 0.15]],
  ['red', [25, 0.15]],
  ['lightred', [15, 0.09]],
  ['magenta', [340, 0.15]],
  ['purple', [303, 0.13]],
  ['brown', [60, 0.06]],
]);
const GREY: [number, number] = [260, 0.012];
const NAME_HUES = [30, 50, 70, 95, 125, 155, 185, 215, 245, 275, 305, 345];

const tint = (category?: Category): [number, number] => TINTS.get(category?.color ?? '') ?? GREY;
const color = (lightness: number, [hue, chroma]: [number, number]): string => `oklch(${lightness.toFixed(3)} ${chroma.toFixed(3)} ${hue})`;

export interface Ink {
  text: string;
  faint: string;
  line: string;
  background: string;
  accent: string;
}

export function ink(dark: boolean): Ink {
  return dark
    ? { text: '#f1f3f6', faint: '#9aa3b0', line: '#2c313a', background: '#16181d', accent: '#7db1ff' }
    : { text: '#14171c', faint: '#5d6673', line: '#e6e9ed', background: '#ffffff', accent: '#1a5fd0' };
}

/** For swatches and graphs, which carry no text. It suits both themes. */
export function solid(category?: Category): string {
  if (category?.color === 'transparent') return 'transparent';
  return color(category?.color === 'yellow' ? 0.82 : 0.69, tint(category));
}

function hash(text: string): number {
  let sum = 2166136261;
  for (let i = 0; i < Math.min(text.length, 200); i++) sum = Math.imul(sum ^ text.charCodeAt(i), 16777619);
  return (sum ^ (sum >>> 15)) >>> 0;
}

const nameHue = (name: string): number => NAME_HUES[hash(name) % NAME_HUES.length] ?? 0;

/** With `colorsByName` the name gives the colour, for profiles whose categories tell nothing apart. */
export function frameSwatch(category: Category | undefined, name: string, colorsByName: boolean): string {
  return colorsByName && category?.color !== 'transparent' ? color(0.72, [nameHue(name), 0.11]) : solid(category);
}

/** Otherwise the name only varies the shade, which sets neighbours apart. */
export function frameFill(category: Category | undefined, name: string, colorsByName: boolean, dark: boolean): string {
  if (category?.color === 'transparent') return mutedFill(dark);
  if (colorsByName) return color(dark ? 0.47 : 0.86, [nameHue(name), 0.08]);
  const [hue, chroma] = tint(category);
  const shade = ((hash(name) % 3) - 1) * 0.018 + (category?.color === 'yellow' ? 0.05 : 0);
  return color((dark ? 0.45 : 0.85) + shade, [hue, chroma * 0.72]);
}

export function mutedFill(dark: boolean): string {
  return color(dark ? 0.28 : 0.955, GREY);
}

/** Red for more and blue for less, the stronger the larger the relative change. */
export function changeFill(before: number, after: number, dark: boolean): string {
  const strength = Math.round((10 * Math.abs(after - before)) / (Math.max(Math.abs(before), Math.abs(after)) || 1)) / 10;
  return color(dark ? 0.36 + 0.14 * strength : 0.92 - 0.19 * strength, [after > before ? 25 : 255, 0.004 + 0.15 * strength]);
}
