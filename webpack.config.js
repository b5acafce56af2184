const { join } = require('node:path');
const { EsbuildPlugin } = require('esbuild-loader');

const TARGET = 'es2020';

const bundle = (entry, filename, settings) => ({
  context: __dirname,
  entry,
  output: { path: join(__dirname, 'dist'), filename, iife: true },
  resolve: { extensions: ['.tsx', '.ts', '.js'] },
  module: { rules: [{ test: /\.tsx?$/, loader: 'esbuild-loader', options: { target: TARGET } }] },
  optimization: { minimizer: [new EsbuildPlugin({ target: TARGET })] },
  stats: 'errors-warnings',
  ...settings,
});

module.exports = [
  // Argo CD joins all extensions into one classic script, and lends them its own React: 16 before 3.5, then 19.
  bundle('./extension/index.tsx', 'extension/extension-waves.js', {
    externalsType: 'window',
    externals: { react: 'React' },
  }),
  bundle('./server/demo/host/page.tsx', 'demo/page.js', { performance: false }),
];
