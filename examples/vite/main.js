import { open } from 'tracefold';
import 'tracefold/viewer';

const output = document.querySelector('output');

async function show(file) {
  const profile = await open(file);
  try {
    const { threads, shared } = await profile.columns();
    output.textContent = `${threads.length} threads, ${shared.funcTable.length} functions`;
  } finally {
    await profile.close();
  }
  await document.querySelector('tracefold-viewer').open(file, { state: { view: 'flame' } });
}

document.querySelector('input').addEventListener('change', ({ target }) => {
  show(target.files[0]).catch((error) => (output.textContent = error.message));
});
