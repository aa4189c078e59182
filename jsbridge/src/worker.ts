// The worker of a browser.

import { serve } from './engine/serve.ts';

serve({
  post: (message, transfer) => postMessage(message, { transfer }),
  listen: (receive) => addEventListener('message', (event: MessageEvent<unknown>) => receive(event.data)),
});
