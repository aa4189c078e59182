import { fail } from '../error.ts';
import type { ExportFormat } from '../types/api.ts';
import { openInputs, type ReadFlags, type SelectFlags, selectionOf } from './inputs.ts';
import { checkOutput, save } from './output.ts';

interface Flags extends SelectFlags {
  output: string;
  format: ExportFormat;
  resolution?: number;
  sanitize?: boolean;
}

export async function convert(paths: string[], flags: Flags): Promise<void> {
  const { output, format, resolution, sanitize } = flags;
  await checkOutput(output);
  const profile = await openInputs(paths, flags);
  await save(output, await profile.export(format, { ...selectionOf(flags), resolution, sanitize }));
}

export async function symbolize(paths: string[], flags: ReadFlags & { output: string }): Promise<void> {
  if (!flags.symbols) throw fail('usage', "required option '--symbols <path>' not specified");
  await checkOutput(flags.output);
  const profile = await openInputs(paths, flags);
  await save(flags.output, await profile.exportSymbols());
}
