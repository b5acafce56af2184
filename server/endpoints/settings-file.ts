import { readFileSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { messageOf } from '../runtime/logger';
import { readAddress } from './address';
import { parseSettings, type EndpointSettings } from './settings';

export interface EndpointsFile {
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
  return { folder, endpoints, problems };
}
