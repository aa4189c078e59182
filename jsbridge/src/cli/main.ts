#!/usr/bin/env node
// The command. It parses arguments, calls the API and prints.

import { Command, CommanderError, InvalidArgumentError, Option } from 'commander';
import { asError } from '../error.ts';
import { convert, symbolize } from './convert.ts';
import { diff } from './diff.ts';
import { info } from './info.ts';
import { markers } from './markers.ts';
import { report } from './report.ts';
import { tell } from './terminal.ts';
import { view } from './view.ts';

declare const VERSION: string;

const FAILED = 1;
const WRONG_USAGE = 2;

const repeated = (value: string, earlier: string[] = []): string[] => [...earlier, value];

function number(text: string): number {
  if (text.trim() === '' || !(Number(text) >= 0)) throw new InvalidArgumentError('It must be a number, 0 or above.');
  return Number(text);
}

function whole(text: string): number {
  if (!/^\d{1,9}$/.test(text)) throw new InvalidArgumentError('It must be a whole number.');
  return Number(text);
}

function range(text: string): [number, number] {
  const [start, end, more] = text.split(',');
  if (start === undefined || end === undefined || more !== undefined) throw new InvalidArgumentError('It must be START,END in ms.');
  return [start === '' ? 0 : number(start), end === '' ? Infinity : number(end)];
}

const program = new Command('tracefold')
  .description('Converts, summarizes and compares profiles. An INPUT is a file, a folder, or - for standard input.')
  .version(VERSION)
  .exitOverride()
  .configureOutput({
    outputError: (text) =>
      tell(
        text
          .replace(/^error: /, '')
          .replace(/\n\((Did you mean.*)\)/, '. $1')
          .trimEnd(),
      ),
  });

const symbols = (): Option =>
  new Option('--symbols <path>', 'a binary or symbol file, or a folder or archive of them; repeats').argParser(repeated);

function reading(signature: string, description: string): Command {
  return program
    .command(signature)
    .description(description)
    .addOption(symbols())
    .option('--weight <name>', 'the kind of weight, where the input has several')
    .option('--member <path>', 'one of the profiles in an archive or folder')
    .option('--load-thread <tid|name>', 'load no other threads, to save memory; repeats', repeated)
    .option('--load-range <start,end>', 'load no other times, to save memory', range);
}

function selecting(signature: string, description: string): Command {
  return reading(signature, description)
    .option('--thread <tid|name>', 'only this thread; repeats', repeated)
    .option('--range <start,end>', "only these ms, counted from the profile's first event", range)
    .option('--transform <step>', 'a step, such as "merge func=malloc"; repeats', repeated);
}

function weighing(signature: string, description: string): Command {
  const tables = ['samples', 'js-allocations', 'native-allocations', 'native-deallocations', 'native-retained'];
  return selecting(signature, description)
    .option('--hide-idle', 'leave out idle samples')
    .addOption(new Option('--table <name>', 'weigh allocations rather than samples').choices(tables));
}

const top = (): Option => new Option('--top <n>', 'the number of rows as text').argParser(whole).default(20);
const json = (): Option => new Option('--json', 'print every row as JSON');
const sort = (): Option =>
  new Option('--sort <column>', 'the order of the rows').choices(['self', 'total', 'calls', 'name']).default('self');
const format = (): Option =>
  new Option('--format <name>', 'the format of OUT')
    .choices(['firefox', 'jslb', 'folded', 'pprof', 'speedscope', 'chrome'])
    .default('firefox');

weighing('convert <input...>', 'write the inputs as one profile')
  .requiredOption('-o, --output <out>', 'the file to write: gzipped if it ends in .gz, standard output if -')
  .addOption(format())
  .option('--resolution <ms>', 'join the samples within each slot of this many ms', number)
  .option('--sanitize', 'remove URLs, file paths, screenshots and preference values')
  .action(convert);

weighing('report <input...>', 'list the functions by their cost').addOption(top()).addOption(sort()).addOption(json()).action(report);

weighing('diff <before> <after>', 'list what changed between two profiles')
  .addOption(top())
  .addOption(sort())
  .addOption(json())
  .option('--shares', "compare percentages of each side's total")
  .option('--paths', 'list call paths as well as functions')
  .option('--fail-above <percent>', 'exit with 1 if the total grew by more than this', (text) => number(text.replace(/%$/, '')))
  .option('-o, --output <out>', 'also write the comparison as a profile')
  .addOption(format())
  .action(diff);

selecting('markers <input...>', 'sum up the markers by name, and list those that match')
  .option('--search <text>', 'only the markers that match')
  .option('--area <name>', 'only the markers that show there, such as timeline-memory')
  .addOption(top())
  .addOption(json())
  .action(markers);

reading('symbolize <input...>', "write the symbols of a profile's addresses, to attach elsewhere with --symbols")
  .requiredOption('-o, --output <out>', 'the .syms.json to write')
  .action(symbolize);

reading('info <input...>', 'describe the threads, modules and marker schemas').addOption(json()).action(info);

program
  .command('view <input...>')
  .description('serve the page with these files, on this machine only')
  .addOption(symbols())
  .option('--port <n>', 'the default is any free port', whole, 0)
  .option('--no-open', 'print the address, but start no browser')
  .action(view);

try {
  await program.parseAsync();
} catch (error) {
  if (error instanceof CommanderError) {
    process.exitCode = error.exitCode === 0 ? 0 : WRONG_USAGE;
  } else {
    const { code, message } = asError(error, 'io');
    tell(code === 'out-of-memory' ? `${message} (--load-thread, --load-range)` : message);
    process.exitCode = code === 'usage' ? WRONG_USAGE : FAILED;
  }
}
