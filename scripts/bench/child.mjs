// Runs one task in this process: child.mjs TASK FILE ARGUMENT-AS-JSON

import { readFile } from 'node:fs/promises';
import { tasks } from './tasks.js';

const [name, input, argument] = process.argv.slice(2);
const ms = await tasks[name]({ load: () => import('tracefold'), input, bytes: () => readFile(input) }, JSON.parse(argument));
console.log(JSON.stringify({ ms, peak: process.resourceUsage().maxRSS * 1024 }));
