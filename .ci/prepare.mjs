// npm's `prepare` step: it builds, for `npm ci`, `npm pack` and an install from a git URL.
import { execSync } from 'node:child_process';
import { existsSync, lstatSync, mkdirSync, realpathSync, unlinkSync } from 'node:fs';
import { join } from 'node:path';
import process from 'node:process';

const run = (command) => execSync(command, { stdio: 'inherit' });

// For `npm install --global GIT-URL`, npm means to install the build tools into a temporary clone, but hands --global
// on. So the clone gets no tools, and the package's folder becomes a link to the clone, which is then deleted.
if (process.env._PACOTE_NO_PREPARE_ && !existsSync('node_modules')) {
  const root = execSync('npm root --global', { encoding: 'utf8' }).trim();
  const folder = join(root, process.env.npm_package_name);
  if (existsSync(folder) && lstatSync(folder).isSymbolicLink() && realpathSync(folder) === realpathSync('.')) {
    unlinkSync(folder);
    mkdirSync(folder);
  }
  run('npm ci --global=false --location=project --prefix . --include=dev --ignore-scripts --no-audit');
  // npm runs this step once more before it packs the clone.
} else {
  run('npm run build');
}
