// Compiles the benchmarks into .bench/. They do not run under Jest, whose sandbox would slow what is measured.
import { readFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { build } from 'esbuild';

/** The harness finds files from the folder of its source. */
const ownFolder = {
  name: 'own-folder',
  setup: ({ onLoad }) =>
    onLoad({ filter: /[\\/]test[\\/].*\.ts$/ }, ({ path }) => ({
      contents: readFileSync(path, 'utf8').replaceAll('__dirname', JSON.stringify(dirname(path))),
      loader: 'ts',
    })),
};

await build({
  entryPoints: ['test/bench/main.ts', 'test/bench/**/*.process.ts'],
  entryNames: '[name]',
  outdir: '.bench',
  bundle: true,
  platform: 'node',
  target: 'node20',
  logLevel: 'error',
  plugins: [ownFolder],
});
