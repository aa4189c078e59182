import { defineConfig } from 'vite';

export default defineConfig({
  base: './',
  // Pre-bundling would move the package's script away from its worker and wasm.
  optimizeDeps: { exclude: ['tracefold'] },
  // Only this example needs it, since its copy of the package is a link to a folder above.
  server: { fs: { allow: ['.', '../../dist', '../../www/dist'] } },
});
