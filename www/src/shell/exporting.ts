// The two ways out: a download, and the hand-over to Firefox Profiler.

import { exportComparison, type ExportFormat } from 'tracefold';
import type { Session } from '../model/session.ts';
import { bytes, messageOf } from '../model/text.ts';
import { checkbox, h } from '../widgets/dom.ts';
import type { Popups } from '../widgets/popups.ts';
import { handOver } from './handover.ts';

const FORMATS: [format: ExportFormat | 'symbols', title: string, ending: string][] = [
  ['firefox', 'Firefox Profiler (JSON)', '.processed.json'],
  ['jslb', 'Firefox Profiler (binary)', '.jslb'],
  ['speedscope', 'speedscope', '.speedscope.json'],
  ['pprof', 'pprof', '.pb.gz'],
  ['folded', 'Folded stacks', '.folded'],
  ['chrome', 'Trace events (Perfetto, Chrome)', '.trace.json'],
  ['symbols', 'Symbols of this profile only', '.syms.json'],
];

type Write = (format: ExportFormat | 'symbols') => Promise<Blob>;

/** The options that both dialogs have. `submit` is called on the click, while the browser still allows a new window. */
function exportDialog(
  popups: Popups,
  session: Session,
  title: string,
  action: string,
  fields: HTMLElement[],
  submit: (write: Write, signal: AbortSignal) => Promise<void>,
): void {
  const { main, other, state } = session;
  const threads = checkbox('Only the selected threads');
  const view = checkbox('Apply the range, steps and switches');
  const sanitize = checkbox('Remove URLs, file paths, screenshots and preferences');
  const resolution = h('input', { type: 'number', min: 0, step: 'any', placeholder: 'Keep every sample' });
  view.input.checked = true;
  threads.label.hidden = main.threads.length === session.selectedThreads.length;
  view.label.hidden = !(session.range || state.steps.length > 0 || state.hideIdle || state.table);
  const options = other
    ? []
    : [threads.label, view.label, sanitize.label, h('label', { class: 'field' }, 'Join samples within (ms)', resolution)];
  const status = h('p', { role: 'status', class: 'quiet' });
  const go = h('button', { class: 'primary', autofocus: true }, action);
  const closed = new AbortController();

  const start = (format: ExportFormat | 'symbols'): Promise<ReadableStream<Uint8Array>> => {
    if (format === 'symbols') return main.profile.exportSymbols();
    if (other) return exportComparison(main.profile, other.profile, format, session.compareRequest);
    const { threadIndexes, ...rest } = session.selection;
    const selection = { ...(view.input.checked && rest), ...(threads.input.checked && { threadIndexes }) };
    return main.profile.export(format, {
      ...selection,
      sanitize: sanitize.input.checked,
      resolution: resolution.valueAsNumber || undefined,
    });
  };
  const write: Write = async (format) => {
    let written = 0;
    const counter = new TransformStream<Uint8Array, Uint8Array>({
      transform(chunk, controller): void {
        status.textContent = `Writing… ${bytes((written += chunk.length))}`;
        controller.enqueue(chunk);
      },
    });
    const blob = await new Response((await start(format)).pipeThrough(counter, { signal: closed.signal })).blob();
    status.textContent = `${bytes(blob.size)} written.`;
    return blob;
  };
  const onsubmit = (event: SubmitEvent): void => {
    event.preventDefault();
    go.disabled = true;
    Object.assign(status, { className: 'quiet', textContent: 'Writing…' });
    submit(write, closed.signal).then(
      () => dialog.close(),
      (error: unknown) => {
        Object.assign(status, { className: 'more', textContent: messageOf(error) });
        go.disabled = false;
      },
    );
  };
  const dialog = popups.dialog(title, h('form', { onsubmit }, ...fields, ...options, h('footer', {}, status, go)));
  dialog.addEventListener('close', () => closed.abort());
}

export function showDownload(popups: Popups, session: Session): void {
  const { main, other } = session;
  const hasSymbols = !other && main.info.modules.some(({ file, state }) => file && state === 'resolved');
  const formats = FORMATS.filter(([format]) =>
    format === 'symbols' ? hasSymbols : !other || format === 'firefox' || format === 'jslb' || format === 'pprof' || format === 'folded',
  );
  const choices = formats.map(([format, title, ending], index) => {
    const input = h('input', { type: 'radio', name: 'format', value: format, checked: index === 0 });
    return { format, ending, input, label: h('label', { class: 'check' }, input, title, h('small', {}, ending)) };
  });
  const fields = [h('fieldset', {}, h('legend', {}, 'Format'), ...choices.map(({ label }) => label))];
  exportDialog(popups, session, other ? 'Download the comparison' : 'Download', 'Download', fields, async (write) => {
    const { format = 'firefox', ending = '' } = choices.find(({ input }) => input.checked) ?? {};
    const href = URL.createObjectURL(await write(format));
    const stem = main.name.replace(/(\.(gz|zst|bz2|zip|tar|tgz|json|txt|pb|processed|cpuprofile|folded|jslb))+$/i, '') || 'profile';
    h('a', { href, download: stem + (other ? '.diff' : '') + ending }).click();
    // Nothing tells when the browser has finished with the address.
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
  });
}

export function showHandOver(popups: Popups, session: Session, origin: string): void {
  const address = h('input', { type: 'url', required: true, pattern: 'https?://.+', value: origin, spellcheck: 'false' });
  const fields = [
    h('p', { class: 'quiet' }, 'The profile is handed to a new tab inside this browser. The page at this address can then read it.'),
    h('label', { class: 'field' }, 'Address', address),
  ];
  exportDialog(popups, session, 'Open in Firefox Profiler', 'Open', fields, (write, signal) =>
    handOver(address.value, () => write('firefox'), signal),
  );
}
