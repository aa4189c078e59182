// What is timed. Each task runs alone in a new Node process or a new browser,
// so nothing is compiled or cached. `load` imports the package, and `input` is a
// path or a File.

async function timed(work) {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

async function drain(stream) {
  for (const reader = stream.getReader(); !(await reader.read()).done;);
}

const parse = (bytes) => JSON.parse(new TextDecoder().decode(bytes));
const opened = async ({ load, input }) => (await load()).open(input);

export const tasks = {
  columns: (context) => timed(async () => (await opened(context)).columns()),

  /** As on the site, where the wasm loads while the user finds a file. None of it has run yet. */
  async columnsWhenReady(context) {
    (await context.load()).configure();
    await new Promise((resolve) => setTimeout(resolve, 1500));
    return tasks.columns(context);
  },

  open: (context) => timed(() => opened(context)),

  async parse({ bytes }) {
    const content = await bytes();
    const gzipped = content[0] === 0x1f;
    const inflated = () => new Response(new Blob([content]).stream().pipeThrough(new DecompressionStream('gzip'))).arrayBuffer();
    return timed(async () => parse(gzipped ? await inflated() : content));
  },

  async export(context, format) {
    const profile = await opened(context);
    return timed(async () => drain(await profile.export(format)));
  },

  async stringify({ bytes }) {
    const value = parse(await bytes());
    return timed(() => JSON.stringify(value));
  },

  /** The median of five steps, each with the first rows of its tree, on the busiest thread. */
  async step(context) {
    const profile = await opened(context);
    const request = { threadIndexes: [(await profile.info()).busiest], transforms: [], tree: {} };
    const { functions } = await profile.view({ ...request, functions: { count: 5 } });
    const times = [];
    for (const { func } of functions.rows) {
      request.transforms.push({ op: 'merge', func });
      times.push(await timed(() => profile.view(request)));
    }
    return times.sort((a, b) => a - b)[times.length >> 1];
  },

  async view(context, request) {
    const profile = await opened(context);
    return timed(() => profile.view(request));
  },

  async compare(context) {
    const [before, after] = [await opened(context), await opened(context)];
    return timed(async () => (await context.load()).compare(before, after));
  },
};
