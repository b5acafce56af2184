import { readFileSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import type { Clock } from '../runtime/clock';
import { messageOf, type Logger } from '../runtime/logger';
import { readAddress } from './address';
import { parseSettings, type EndpointSettings } from './settings';

const REREAD_EVERY = 2000;

export interface EndpointsFile {
  path?: string;
  /** Where relative paths start. */
  folder: string;
  endpoints: EndpointSettings[];
  /** A sentence for each thing to mend. */
  problems: string[];
}

/** Reads the file given to --config, and tries each file that it names. */
export function readEndpointsFile(file: string | undefined): EndpointsFile {
  const folder = dirname(resolve(file ?? '.'));
  if (file === undefined) return { folder, endpoints: [], problems: [] };
  let text: string;
  try {
    text = new TextDecoder().decode(readFileSync(file));
  } catch (error) {
    const problem = `The endpoints file ${file} cannot be read (${messageOf(error)}). Create it, or correct the path.`;
    return { folder, endpoints: [], problems: [problem] };
  }
  if (text.includes('\0')) {
    return { folder, endpoints: [], problems: [`The endpoints file ${file} is not UTF-8 text. Save it as UTF-8.`] };
  }
  const { endpoints, flaws } = parseSettings(text);
  const problems = [...flaws, ...endpoints.flatMap((endpoint) => readAddress(endpoint, folder).flaws)]
    .sort((a, b) => a.line - b.line)
    .map(({ line, cause }) => `${file}, line ${line}: ${cause}`);
  return { path: file, folder, endpoints, problems };
}

/**
 * Tells of each change to a file that was sound. It is polled, because Kubernetes updates a volume by swapping a link
 * above it. While it has a problem, the endpoints stay as they were. Returns the function that stops this.
 */
export function followEndpointsFile(
  first: EndpointsFile,
  { clock, log }: { clock: Clock; log: Logger },
  onChange: (file: EndpointsFile) => void,
): () => void {
  const { path } = first;
  if (path === undefined) return () => undefined;
  let last = JSON.stringify(first);
  const reread = (): void => {
    cancel = clock.after(REREAD_EVERY, reread);
    const file = readEndpointsFile(path);
    if (JSON.stringify(file) === last) return;
    last = JSON.stringify(file);
    const { endpoints, problems } = file;
    for (const problem of problems) log.error({}, `The endpoints stay as they were. ${problem}`);
    if (problems.length === 0) log.info({ endpoints: endpoints.map(({ name }) => name) }, 'Read the endpoints anew');
    onChange(file);
  };
  let cancel = clock.after(REREAD_EVERY, reread);
  return () => cancel();
}
