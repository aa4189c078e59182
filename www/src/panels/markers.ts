// The marker table and the marker chart, each with a pane of details.

import type {
  Category,
  MarkerBox,
  MarkerChart,
  MarkerId,
  MarkerName,
  MarkerQuery,
  MarkerResult,
  MarkerRow,
  MarkerRowsRequest,
  Viewport,
} from 'tracefold';
import { frameFill, solid } from '../model/colors.ts';
import { latest } from '../model/latest.ts';
import { same, type ViewState } from '../model/state.ts';
import { clip, duration, fixed, instant } from '../model/text.ts';
import { Chart, type Boxes } from '../widgets/chart.ts';
import { fitText, FONT, ROW, yOf, type Geometry, type Painted } from '../widgets/chartDrawing.ts';
import { facts, fill, h, span, swatch, type Child } from '../widgets/dom.ts';
import type { MenuItem } from '../widgets/popups.ts';
import { Table, type Column } from '../widgets/table.ts';
import type { Context, Panel } from './context.ts';

const GUTTER = 190;
const NO_MARKERS = 'No markers match. Try other threads, a wider range or another search.';

async function ask(context: Context, query: MarkerQuery): Promise<MarkerResult & { palette: Category[] }> {
  const { state, range, chartRange } = context.session;
  const { view, palette } = await context.figures({
    range: query.chart ? chartRange : range,
    markers: { search: state.markerSearch, ...query },
  });
  return { count: 0, outside: 0, rows: [], ...view?.markers, palette };
}

function length({ instant: isInstant, incomplete, duration: ms }: MarkerRow): string {
  return isInstant ? '' : (incomplete ? '≥ ' : '') + duration(ms);
}

/** A tooltip has room for less than the pane. */
async function describe(context: Context, { thread, index }: MarkerId, full: boolean): Promise<Child[]> {
  const { marker, palette } = await ask(context, { marker: { thread, index } });
  if (!marker) return [];
  const room = full ? 20_000 : 200;
  const stack = marker.stack?.toReversed() ?? [];
  const shown = stack.slice(0, full ? 500 : 8);
  return [
    h('p', { class: 'subject' }, clip(marker.tooltipLabel || marker.name, room)),
    marker.description && h('p', { class: 'quiet' }, clip(marker.description, room)),
    facts(
      ['Name', marker.tooltipLabel !== marker.name && clip(marker.name)],
      ['Duration', length(marker)],
      ['Start', instant(marker.start)],
      ['Thread', clip(marker.threadName)],
      ['Category', span('', swatch(solid(palette[marker.category])), marker.categoryName)],
      ...(marker.fields ?? []).slice(0, full ? 1000 : 12).map(({ label, value }): [string, string] => [clip(label), clip(value, room)]),
    ),
    shown.length > 0 &&
      h(
        'ol',
        { class: 'stack', 'aria-label': 'Stack' },
        ...shown.map((name) => h('li', {}, clip(name, 200))),
        stack.length > shown.length && h('li', { class: 'quiet' }, `${fixed(stack.length - shown.length)} more`),
      ),
  ];
}

function showMenu(context: Context, { name, start, end }: { name: string; start: number; end: number }, x: number, y: number): void {
  const step = (op: string) => (): void =>
    context.update({ steps: [...context.session.state.steps, `${op} marker=${name}`], view: 'tree' });
  const items: MenuItem[] = [
    { label: 'Search for this name', run: () => context.update({ markerSearch: `name:${name}` }) },
    { label: 'Keep samples during such markers', run: step('keep-samples') },
    { label: 'Drop samples during such markers', run: step('drop-samples') },
  ];
  if (end > start) items.unshift({ label: 'Select this marker’s time', run: () => context.update({ range: [start, end] }) });
  context.popups.menu(clip(name), items, x, y);
}

/** The selected marker in full. */
class Details {
  readonly element = h('aside', { class: 'details', tabindex: 0, 'aria-label': 'Marker details', hidden: true });
  id?: MarkerId;
  readonly #load: () => void;

  constructor(context: Context) {
    const load = async (): Promise<void> => fill(this.element, ...(this.id ? await describe(context, this.id, true) : []));
    this.#load = latest(load, (error) => context.fail(error));
  }

  show(id: MarkerId | undefined): void {
    this.id = id;
    this.element.hidden = !id;
    this.#load();
  }
}

export class MarkerTablePanel implements Panel {
  readonly element: HTMLElement;
  readonly #table: Table<MarkerRow>;
  readonly #names: Table<MarkerName>;
  readonly #details: Details;

  constructor(context: Context) {
    const onError = (error: unknown): void => context.fail(error);
    const number = <R>(title: string, width: number, cell: (row: R) => string, sort?: string): Column<R> => ({
      title,
      width: `${width}px`,
      class: 'number',
      cell,
      sort,
    });
    const name = (palette: Category[], width: string): Column<MarkerRow | MarkerName> => ({
      title: 'Name',
      width,
      class: 'function',
      cell: (row) => [swatch(solid(palette[row.category])), span('name', clip(row.name))],
    });
    this.#details = new Details(context);
    this.#table = new Table<MarkerRow>({
      label: 'Markers',
      empty: NO_MARKERS,
      key: ({ thread, index }) => `${thread}/${index}`,
      onError,
      onSelect: (row) => this.#details.show(row),
      onActivate: ({ start, end }) => end > start && context.update({ range: [start, end] }),
      onMenu: (row, x, y) => showMenu(context, row, x, y),
      load: async (first, count) => {
        const sort = this.#table.sort as MarkerRowsRequest['sort'];
        const result = await ask(context, { rows: { first, count, sort, reverse: this.#table.reverse, brief: true } });
        const columns: Column<MarkerRow>[] = [
          number('Start', 56 + 8.5 * fixed(context.session.main.extent[1], 3).length, (row) => instant(row.start), 'start'),
          number('Duration', 92, length, 'duration'),
          name(result.palette, 'minmax(120px, 2fr)'),
          { title: 'Details', width: 'minmax(120px, 3fr)', cell: (row) => clip(row.label) },
        ];
        if (context.session.selectedThreads.length > 1)
          columns.push({ title: 'Thread', width: '110px', cell: (row) => clip(row.threadName) });
        return { ...result, first, columns };
      },
    });
    this.#table.sort = 'start';
    this.#names = new Table<MarkerName>({
      label: 'Markers by name',
      empty: '',
      key: (row) => row.name,
      onError,
      onActivate: (row) => context.update({ markerSearch: `name:${row.name}` }),
      onMenu: (row, x, y) => showMenu(context, { name: row.name, start: 0, end: 0 }, x, y),
      load: async (first, count) => {
        const { summary, palette } = await ask(context, { summary: { first, count } });
        const time =
          (key: 'total' | 'max') =>
          (row: MarkerName): string =>
            row.intervals > 0 ? duration(row[key]) : '';
        const columns = [
          number('Total', 72, time('total')),
          number('Longest', 72, time('max')),
          number<MarkerName>('Count', 64, (row) => fixed(row.count)),
          name(palette, 'minmax(100px, 1fr)'),
        ];
        return { count: 0, rows: [], ...summary, first, columns };
      },
    });
    this.element = h(
      'div',
      { class: 'split' },
      this.#table.element,
      h('div', { class: 'markerSide' }, this.#details.element, this.#names.element),
    );
  }

  focus(): void {
    this.#table.element.focus();
  }

  refresh(): void {
    this.#table.deselect();
    this.#details.show(undefined);
    this.#table.restart();
    this.#names.restart();
  }
}

type PaintedMarker = Painted & MarkerBox & { name: string };

export class MarkerChartPanel implements Panel {
  readonly element: HTMLElement;
  readonly #context: Context;
  readonly #chart: Chart<PaintedMarker>;

  constructor(context: Context) {
    this.#context = context;
    const details = new Details(context);
    this.#chart = new Chart<PaintedMarker>({
      label: 'Marker chart. The arrow keys select a marker.',
      empty: NO_MARKERS,
      timed: true,
      gutter: GUTTER,
      dark: () => context.dark(),
      load: (viewport) => this.#load(viewport),
      onError: (error) => context.fail(error),
      isSelected: ({ thread, index }) => thread === details.id?.thread && index === details.id.index,
      onSelect: (box) => details.show(box),
      onMenu: (box, x, y) => showMenu(context, box, x, y),
      onHover: (box, event) =>
        context.popups.tooltip(box, event, (subject) =>
          subject.count > 1
            ? [h('p', { class: 'subject' }, clip(subject.name)), `${fixed(subject.count)} markers. Zoom in to tell them apart.`]
            : describe(context, subject, false),
        ),
    });
    this.element = h('div', { class: 'stacked' }, this.#chart.element, details.element);
  }

  focus(): void {
    this.#chart.scroller.focus();
  }

  refresh(previous?: ViewState): void {
    const { range, zoom } = this.#context.session.state;
    if (same([previous?.range, previous?.zoom], [range, zoom])) this.#chart.reload();
    else this.#chart.restart();
  }

  async #load(viewport: Viewport): Promise<Boxes<PaintedMarker>> {
    const { chart = { start: 0, end: 1, depths: 0, lanes: [], boxes: [] }, palette } = await ask(this.#context, { chart: viewport });
    const dark = this.#context.dark();
    const perPixel = ((viewport.end ?? chart.end) - (viewport.start ?? chart.start)) / (viewport.width ?? 1);
    const boxes = chart.boxes.map((box) => {
      const name = chart.lanes.findLast(({ depth }) => depth <= box.depth)?.name ?? '';
      // A box too small for text needs the stronger colour to be seen.
      const fill =
        box.end - box.start > 10 * perPixel && !box.instant
          ? frameFill(palette[box.category], '', false, dark)
          : visible(palette[box.category]);
      return { ...box, name, text: clip(box.label ?? ''), fill };
    });
    return { ...chart, boxes, decorate: (context, geometry) => this.#drawLanes(context, geometry, chart, palette) };
  }

  #drawLanes(context: CanvasRenderingContext2D, g: Geometry, { lanes }: MarkerChart, palette: Category[]): void {
    const { session } = this.#context;
    Object.assign(context, { font: FONT, textBaseline: 'middle', fillStyle: g.ink.background });
    context.fillRect(0, 0, GUTTER, g.height);
    context.fillStyle = g.ink.line;
    context.fillRect(GUTTER - 1, 0, 1, g.height);
    for (const lane of lanes) {
      const y = yOf(g, lane.depth);
      context.fillStyle = g.ink.line;
      context.fillRect(0, yOf(g, lane.depth + lane.depths) - 1, g.width, 1);
      context.fillStyle = visible(palette[lane.category]);
      context.fillRect(8, y + 5, 8, 8);
      context.fillStyle = g.ink.text;
      const thread = session.selectedThreads.length > 1 ? ` · ${session.main.threads[lane.thread]?.name ?? ''}` : '';
      context.fillText(fitText(context, lane.name + thread, GUTTER - 28), 22, y + ROW / 2);
    }
  }
}

function visible(category: Category | undefined): string {
  return solid(category?.color === 'transparent' ? undefined : category);
}
