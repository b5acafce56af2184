import { Option, type Command } from 'commander';
import { listed } from '../../common/text';
import { convertFiles, withLastBreak, type Converted, type TextFile } from '../../convert/convert-files';
import { CommandError, EXIT } from '../command-error';
import { documentsIn } from '../input/documents';
import { inputError, readInput } from '../input/files';
import { knownObjectsIn } from '../input/objects';
import { printable } from '../printable';
import { rewrite } from './write';

/** Editing needs the place of every value, which takes a hundred times a file's size in memory. */
const LARGEST_FILE_MIB = 8;

const EXAMPLES = `
Examples:
  argocd-waves convert shop.yaml                     print the set as it will be in the end
  argocd-waves convert --prepare --write shop.yaml   first step: add the annotations
  argocd-waves convert --write shop.yaml             second step, once the first is live: remove the strategy
  argocd-waves convert shop.yaml progressive-sync.yaml
  kubectl get applicationsets -n argocd -o yaml | argocd-waves convert - -o json

Warnings go to standard error. Exit status: 0 done, 1 an input cannot be converted, 2 usage.`;

interface Options {
  prepare?: boolean;
  write?: boolean;
  output: 'text' | 'json';
}

export function addConvertCommand(program: Command): void {
  program
    .command('convert')
    .description('put annotations in place of RollingSync steps, a spec.syncset or a ProgressiveSync')
    .argument('<file...>', 'ApplicationSets and ProgressiveSyncs, as YAML or JSON; - for standard input')
    .option('--prepare', 'make only the first step of the change-over, which leaves the old order in force')
    .option('--write', 'change the files in place, and do not print them')
    .addOption(new Option('-o, --output <format>', 'how to print the result').choices(['text', 'json']).default('text'))
    .addHelpText('after', EXAMPLES)
    .action(convert);
}

async function convert(paths: string[], { prepare = false, write = false, output }: Options): Promise<void> {
  if (write && paths.includes('-')) throw new CommandError('--write needs files: it cannot change "-".', EXIT.usage);
  const inputs: TextFile[] = [];
  for (const path of new Set(paths)) inputs.push(await readManifests(path));
  const result = convertFiles(inputs, prepare);
  const { files, sets, diagnostics } = result;
  const names = listed(inputs.map(({ name }) => name));
  if (sets.length + diagnostics.length === 0) {
    throw inputError(names, 'no ApplicationSet was found. Add the file that holds it.');
  }

  if (write) await rewrite(files.filter(({ changed }) => changed));
  if (output === 'json') process.stdout.write(`${JSON.stringify(result, null, 2)}\n`);
  else {
    if (!write) process.stdout.write(joined(files));
    for (const line of remarksOn(result, write)) process.stderr.write(`${printable(line)}\n`);
  }
  if (files.length === 0) throw inputError(names, 'nothing was converted, because of the errors.');
}

async function readManifests(path: string): Promise<TextFile> {
  const file = await readInput(path);
  if (file.text.length > LARGEST_FILE_MIB * 2 ** 20) {
    throw inputError(file.name, `it has more than ${LARGEST_FILE_MIB} MiB. Give only the sets and ProgressiveSyncs.`);
  }
  // For its errors, which name the line and the cause.
  for (const document of documentsIn(file)) Array.from(knownObjectsIn(document));
  return file;
}

function joined(files: readonly TextFile[]): string {
  return files
    .map(({ text }) => withLastBreak(text))
    .filter((text) => text.trim() !== '')
    .map((text, index) => (index === 0 || text.startsWith('---') ? text : `---\n${text}`))
    .join('');
}

function remarksOn({ files, diagnostics }: Converted, written: boolean): string[] {
  const remarks = diagnostics.map(({ file, line, severity, set, message }) => {
    return `${file}:${line}: ${severity}: ${set ? `${set}: ` : ''}${message}`;
  });
  const changed = files.filter((file) => file.changed);
  if (files.length > 0 && changed.length === 0) remarks.push('Nothing needs to change.');
  for (const { name, text } of written ? changed : []) {
    remarks.push(text.trim() === '' ? `Emptied ${name}: delete it.` : `Changed ${name}.`);
  }
  return remarks;
}
