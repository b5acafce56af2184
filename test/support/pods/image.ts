import { execFileSync } from 'node:child_process';
import { chmodSync, cpSync, mkdtempSync, readdirSync, readFileSync, realpathSync, statSync } from 'node:fs';
import { basename, join } from 'node:path';
import { findProgram } from '../programs';

/** What a container runtime would take from an image. */
export interface Image {
  /** The files and folders of its root, by their path there. */
  files: Record<string, string>;
  /** The programs on its PATH, by name. */
  programs: Record<string, string>;
  user: string;
  entrypoint: string[];
  cmd: string[];
}

/**
 * The last stage of the Dockerfile in `source`, whose dist/ is built. There is no registry to pull the base image from,
 * so this machine's programs stand in for those that we use of it. IMAGE_NODE_BIN names another Node.js than ours.
 */
export function imageOf(source: string, parent: string): Image {
  const root = mkdtempSync(join(parent, 'image-'));
  const node = process.env.IMAGE_NODE_BIN ?? process.execPath;
  const image = imageWith({ node, cp: findProgram('cp'), sleep: findProgram('sleep') }, '0:0');
  const [, ...lines] = readFileSync(join(source, 'Dockerfile'), 'utf8')
    .split(/^FROM /m)
    .at(-1)
    .split('\n');

  for (const line of lines.filter((each) => /^\w/.test(each))) {
    const [, instruction, rest] = /^(\w+) (.*)/.exec(line);
    if (instruction === 'COPY') {
      const [from, to] = rest.replace('--from=build /source/', '').split(' ');
      cpSync(join(source, from), join(root, to, from.endsWith('/') ? '' : basename(from)), { recursive: true });
    } else if (instruction === 'USER') image.user = rest;
    else if (instruction === 'ENTRYPOINT') image.entrypoint = JSON.parse(rest);
    else if (instruction === 'CMD') image.cmd = JSON.parse(rest);
    else if (instruction !== 'EXPOSE') throw new Error(`The tests cannot follow this line of the Dockerfile: ${line}`);
  }
  for (const path of readdirSync(root, { recursive: true, encoding: 'utf8' })) {
    chmodSync(join(root, path), asOthers(statSync(join(root, path)).mode));
  }
  for (const name of readdirSync(root)) image.files[`/${name}`] = join(root, name);
  return image;
}

/** An image of nothing but these programs and the libraries that they load. */
export function imageWith(given: Record<string, string>, user: string): Image {
  const programs = Object.fromEntries(Object.entries(given).map(([name, path]) => [name, realpathSync(path)]));
  const paths = Object.values(programs).flatMap((program) => [program, ...librariesOf(program)]);
  const files = Object.fromEntries(paths.map((path) => [join(path), path]));
  return { files, programs, user, entrypoint: [], cmd: [] };
}

/**
 * In a pod, root owns the files, and the container's user is one of the others. In a user namespace that user owns them
 * all. So the owner may read and run only what others may. The mounts are what keeps it from writing.
 */
export function asOthers(mode: number): number {
  return (mode & 0o077) | ((mode & 0o005) << 6) | 0o200;
}

function librariesOf(program: string): string[] {
  try {
    return execFileSync('ldd', [program], { encoding: 'utf8', stdio: 'pipe' }).match(/\/\S+(?= \(0x)/g) ?? [];
  } catch (error) {
    if (/not a dynamic executable/.test(error.stderr + error.stdout)) return [];
    throw error;
  }
}
