// What a user can see of a frame and do with it, alike in every view.

import type { Func, StepObject, Weights } from 'tracefold';
import { solid } from '../model/colors.ts';
import type { Figures } from '../model/session.ts';
import type { ViewerStep } from '../model/state.ts';
import { amount, clip, fixed, growth, origin, percent, shortName, signed } from '../model/text.ts';
import { facts, h, hasCommandKey, span, swatch, type Child } from '../widgets/dom.ts';
import type { MenuItem } from '../widgets/popups.ts';
import type { Context, Frame } from './context.ts';

type Operation = NonNullable<StepObject['op']>;

interface Action {
  label: string;
  key?: string;
  startsGroup?: boolean;
  /** Returns nothing where the action does not apply. */
  step(frame: Frame): [op: Operation, by: 'func' | 'path' | 'resource' | 'category'] | undefined;
}

/** The keys are Firefox Profiler's. */
export const ACTIONS: Action[] = [
  { label: 'Merge function', key: 'm', step: () => ['merge', 'func'] },
  { label: 'Merge node only', key: 'M', step: ({ node, inverted }) => (node && !inverted ? ['merge-node', 'path'] : undefined) },
  { label: 'Focus on function', key: 'f', startsGroup: true, step: () => ['focus', 'func'] },
  {
    label: 'Focus on subtree only',
    key: 'F',
    step: ({ node, inverted }) => (node ? [inverted ? 'focus-suffix' : 'focus-prefix', 'path'] : undefined),
  },
  { label: 'Focus on callers', step: () => ['focus-callers', 'func'] },
  { label: 'Focus on self only', key: 'S', step: () => ['focus-self', 'func'] },
  { label: 'Focus on category', key: 'g', step: ({ category }) => category && ['keep-frames', 'category'] },
  { label: 'Collapse function', key: 'c', startsGroup: true, step: () => ['collapse', 'func'] },
  { label: 'Collapse library or origin', key: 'C', step: ({ func }) => (func.resource ? ['collapse-runs', 'resource'] : undefined) },
  { label: 'Collapse recursion', key: 'r', step: () => ['collapse-recursion', 'func'] },
  { label: 'Collapse direct recursion only', key: 'R', step: () => ['collapse-runs', 'func'] },
  { label: 'Drop samples with this function', key: 'd', startsGroup: true, step: () => ['drop-samples', 'func'] },
  { label: 'Keep samples with this function', step: () => ['keep-samples', 'func'] },
];

/** A step goes by names, which read well in a link, unless a name would also match another function. */
async function stepFor(context: Context, frame: Frame, op: Operation, by: string): Promise<ViewerStep> {
  const { func } = frame;
  const needsIndex = (fn: Func): boolean => Boolean(fn.sharesName) && !context.session.other;
  if (by === 'func') return needsIndex(func) ? { op, kind: 'func', value: func.name, func: func.func } : `${op} func=${func.name}`;
  if (by !== 'path') return `${op} ${by}=${(by === 'resource' ? func.resource : frame.category?.name) ?? ''}`;
  const { path: funcs = [] } = await context.figures({ invert: frame.inverted, pathOf: frame.node });
  const path = funcs.map(({ name }) => name);
  if (funcs.some(needsIndex)) return { op, path, funcs: funcs.map((fn) => fn.func) };
  return path.some((name) => name === '' || name.includes(';')) ? { op, path } : `${op} path=${path.join(';')}`;
}

function itemsFor(context: Context, frame: Frame): MenuItem[] {
  const items = ACTIONS.flatMap((action): MenuItem[] => {
    const [op, by] = action.step(frame) ?? [];
    if (!op || !by) return [];
    const add = (step: ViewerStep): void => context.update({ steps: [...context.session.state.steps, step] });
    const detail = by === 'resource' ? frame.func.resource : by === 'category' ? frame.category?.name : undefined;
    return [{ ...action, detail, run: () => void stepFor(context, frame, op, by).then(add, (error: unknown) => context.report(error)) }];
  });
  const copy = async (): Promise<void> => navigator.clipboard.writeText(frame.func.name);
  items.push({ label: 'Copy the name', startsGroup: true, run: () => void copy().catch((error: unknown) => context.report(error)) });
  if (!context.session.other && context.session.state.view !== 'functions') {
    items.push({ label: 'Show callers and callees', key: 'b', run: () => (context.select(frame), context.update({ view: 'functions' })) });
  }
  return items;
}

export function showFrameMenu(context: Context, frame: Frame | undefined, x: number, y: number): void {
  if (frame) context.popups.menu(shortName(frame.func), itemsFor(context, frame), x, y);
}

export function onFrameKey(context: Context, frame: Frame | undefined, event: KeyboardEvent): boolean {
  const item = frame && !hasCommandKey(event) && !event.repeat ? itemsFor(context, frame).find(({ key }) => key === event.key) : undefined;
  item?.run();
  return item !== undefined;
}

/** `more` are further rows, which come first. */
export function describeFrame(
  { func, category, weights, before }: Frame,
  { unit, total, colorsByName }: Figures,
  ...more: [string, string][]
): Child[] {
  const figure = (key: keyof Weights): string | undefined => {
    const [now, then] = [weights?.[key], before?.[key] ?? 0];
    if (now === undefined) return undefined;
    const text = (value: number): string => (key === 'calls' ? fixed(value) : amount(value, unit));
    if (before)
      return `${text(then)} → ${text(now)}` + (now === then ? '' : ` (${signed(text(now - then), now - then)}, ${growth(then, now)})`);
    return key === 'calls' ? text(now) : `${text(now)} (${percent(now, total)})`;
  };
  return [
    h('p', { class: 'subject' }, clip(func.name) || '(no name)'),
    facts(
      ...more,
      ['Total', figure('total')],
      ['Self', figure('self')],
      ['Calls', Boolean(weights?.calls || before?.calls) && figure('calls')],
      ['Category', !colorsByName && category && span('', swatch(solid(category)), category.name)],
      ['Source', func.file && origin(func)],
      [func.isJS ? 'Origin' : 'Library', func.resource && clip(func.resource)],
    ),
  ];
}
