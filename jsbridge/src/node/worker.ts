// The worker of Node.

import { parentPort } from 'node:worker_threads';
import { serve } from '../engine/serve.ts';
import { LocalReader } from './localReader.ts';

serve(
  {
    post: (message, transfer) => parentPort?.postMessage(message, transfer),
    listen: (receive) => parentPort?.on('message', receive),
  },
  new LocalReader(),
);
