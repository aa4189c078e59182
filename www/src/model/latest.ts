/**
 * Returns a function that runs `task`, but never twice at once: all the calls
 * during one run lead to one more. So a worker gets no backlog of stale questions.
 */
export function latest(task: () => Promise<void>, onError: (error: unknown) => void): () => void {
  let running = false;
  let wanted = false;
  const run = async (): Promise<void> => {
    running = true;
    while (wanted) {
      wanted = false;
      await task().catch((error: unknown) => wanted || onError(error));
    }
    running = false;
  };
  return () => {
    wanted = true;
    if (!running) void run();
  };
}
