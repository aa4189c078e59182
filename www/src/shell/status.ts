// The line at the bottom: the total, the colours, and the selected function.

import { changeFill, solid } from '../model/colors.ts';
import type { Figures } from '../model/session.ts';
import { amount, clip, origin, percent } from '../model/text.ts';
import type { Frame } from '../panels/context.ts';
import { fill, h, span, swatch } from '../widgets/dom.ts';

export class StatusBar {
  readonly #legend = h('div', { class: 'legend' });
  readonly #frame = h('div', { class: 'frame', role: 'status' });
  readonly element = h('footer', { class: 'status' }, this.#legend, this.#frame);

  showTotals({ view, palette, total, unit }: Figures, dark: boolean): void {
    if (!view) {
      fill(
        this.#legend,
        span('', swatch(changeFill(0, 1, dark)), 'More'),
        span('', swatch(changeFill(1, 0, dark)), 'Less'),
        span('', swatch(changeFill(1, 1, dark)), 'Unchanged'),
      );
      return;
    }
    const { categories = [] } = view;
    const entries = categories
      .slice(0, 12)
      .map(({ category, weight }) =>
        span('', swatch(solid(palette[category])), `${clip(palette[category]?.name ?? '', 40)} `, span('quiet', percent(weight, total))),
      );
    fill(this.#legend, h('strong', {}, amount(total, unit)), ...(entries.length > 1 ? entries : []));
  }

  showFrame(frame: Frame | undefined): void {
    fill(this.#frame, frame && clip(frame.func.name), frame && span('quiet', ` ${origin(frame.func)}`));
  }
}
