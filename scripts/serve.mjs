import { fileURLToPath } from 'node:url';
import { serve } from '../test/support/server.js';

const { origin } = await serve({ '/': fileURLToPath(new URL('../www/dist', import.meta.url)) }, Number(process.env.PORT ?? 8080));
console.log(`Tracefold is at ${origin}/`);
