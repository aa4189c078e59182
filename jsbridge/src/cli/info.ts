import { openInputs, type ReadFlags } from './inputs.ts';
import { print, printJSON } from './output.ts';
import { counted, figure, plain, table } from './terminal.ts';

export async function info(paths: string[], flags: ReadFlags & { json?: boolean }): Promise<void> {
  const profile = await openInputs(paths, flags, { quiet: true });
  const about = await profile.info({ checkSchemas: true });
  if (flags.json) return printJSON({ ...about, threads: about.threads.map((thread) => ({ ...thread, graphs: undefined })) });

  const section = (heading: string, lines: string[]): string[] => (lines.length ? ['', heading, ...lines] : []);
  const threads = about.threads.map((t) => [
    t.pid,
    t.tid,
    figure(t.samples),
    figure(t.markers),
    `${figure(t.weight, t.unit)} ${t.unit}`,
    t.name,
    t.processName,
  ]);
  const modules = about.modules.map(({ module, state, addresses, unresolved, message, file }) => [
    figure(addresses),
    figure(unresolved),
    state,
    module.name,
    module.codeId || module.breakpadId,
    message || file,
  ]);
  return print([
    plain(`Format: ${about.format}${about.product && ` (${about.product})`}`),
    `Duration: ${figure(about.duration, 'ms')} ms`,
    ...(about.weights.length ? [plain(`Weights (--weight): ${about.weights.join(', ')}`)] : []),
    ...section(
      counted(threads.length, 'thread'),
      table([['PID', 'TID', 'Samples', 'Markers', 'Weight', 'Name', 'Process'], ...threads], 5),
    ),
    ...section(
      counted(modules.length, 'module'),
      modules.length ? table([['Addresses', 'Unnamed', 'State', 'Name', 'Id', 'File'], ...modules], 2) : [],
    ),
    ...section(
      'Marker schemas',
      about.schemaProblems.map(({ message }) => plain(message)),
    ),
    ...section('Notices', about.notices.map(plain)),
  ]);
}
