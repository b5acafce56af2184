import { kindOf } from '../argocd/kind';
import { textAt } from '../common/fields';
import type { Diagnostic } from '../config/config';
import { quoted } from '../config/diagnostics';
import { convertSet, type Outcome } from './convert-set';
import { edited } from './edit';
import { Manifest, objectsIn } from './manifest';
import { isProgressiveSync, targetOf } from './progressive-sync';
import type { Located } from './source';
import { refusal, type Finding } from './translation';

export interface TextFile {
  name: string;
  text: string;
}

export interface Remark extends Pick<Diagnostic, 'severity' | 'code' | 'message'> {
  file: string;
  line: number;
  /** The ApplicationSet that it is about. */
  set?: string;
}

/** What `convert -o json` prints. */
export interface Converted {
  /** Empty if there is an error, for a change-over must not be made by halves. */
  files: (TextFile & { changed: boolean })[];
  sets: (Pick<Outcome, 'from' | 'annotations'> & { name: string; namespace?: string; file: string })[];
  diagnostics: Remark[];
}

const UNREADABLE = 'This cannot be edited: an alias stands inside its own anchor, or a key is repeated.';
const ENTANGLED =
  'This cannot be edited without changing something else, as when an anchor is shared with a place that must stay. ' +
  'Spell out the aliases and "<<" that involve its annotations, sync policy or order.';

/** The texts must be valid YAML or JSON, with plain line feeds. */
export function convertFiles(inputs: readonly TextFile[], prepare: boolean): Converted {
  const files = new Map(inputs.map((file) => [new Manifest(withLastBreak(file.text)), file]));
  const diagnostics: Remark[] = [];
  const nameOfFile = (manifest: Manifest): string => files.get(manifest)?.name ?? '';
  const tell = (
    { manifest, path: start }: Omit<Located, 'value'>,
    { path, ...finding }: Finding,
    set?: string,
  ): void => {
    diagnostics.push({ ...finding, file: nameOfFile(manifest), line: manifest.lineOf([...start, ...path]), set });
  };

  const objects = [...files.keys()].flatMap((manifest) => {
    const values = manifest.values();
    if (!values) tell({ manifest, path: [0] }, refusal([], UNREADABLE));
    return objectsIn(values).map((object): Located => ({ ...object, manifest }));
  });
  const sets = objects.filter(({ value }) => kindOf(value) === 'ApplicationSet');
  const syncs = objects.filter(({ value }) => isProgressiveSync(value));
  for (const sync of syncs) if (!sets.some((set) => orders(sync, set))) tell(sync, orphanError(sync));

  const outcomes = sets.map((set) => {
    const ownSyncs = syncs.filter((sync) => orders(sync, set));
    const outcome = convertSet(set, ownSyncs, prepare);
    const name = nameOf(set) ?? '';
    for (const { object, finding } of outcome.findings) tell(object, finding, name);
    return { ...outcome, name, set };
  });

  const texts = [...files].map(([manifest, file]) => {
    const editedFor = (chosen: readonly Outcome[]): string | undefined => {
      const own = chosen.flatMap(({ changes }) => changes.filter((each) => each.manifest === manifest));
      return own.length > 0
        ? edited(
            manifest,
            own.map(({ change }) => change),
          )
        : file.text;
    };
    const text = editedFor(outcomes);
    if (text === undefined) {
      const culprit = firstToFail(outcomes, (chosen) => editedFor(chosen) === undefined);
      tell(culprit?.set ?? { manifest, path: [0] }, refusal([], ENTANGLED), culprit?.name);
    }
    return { name: file.name, text: text ?? file.text, changed: text !== file.text };
  });
  return {
    files: diagnostics.some(({ severity }) => severity === 'error') ? [] : texts,
    sets: outcomes.map(({ name, set, from, annotations }) => {
      return { name, namespace: namespaceOf(set), file: nameOfFile(set.manifest), from, annotations };
    }),
    diagnostics,
  };
}

/** By halves, because each try reads the whole file. */
function firstToFail<Item>(items: readonly Item[], fails: (items: Item[]) => boolean): Item | undefined {
  let [good, bad] = [0, items.length];
  while (bad - good > 1) {
    const middle = Math.floor((good + bad) / 2);
    if (fails(items.slice(0, middle))) bad = middle;
    else good = middle;
  }
  return items[good];
}

export function withLastBreak(text: string): string {
  return text === '' || text.endsWith('\n') ? text : `${text}\n`;
}

function nameOf({ value }: Located): string | undefined {
  return textAt(value, ['metadata', 'name']);
}

function namespaceOf({ value }: Located): string | undefined {
  return textAt(value, ['metadata', 'namespace']);
}

/** A file may leave the namespace to whoever applies it. */
function orders(sync: Located, set: Located): boolean {
  const namespaces = new Set([sync, set].map(namespaceOf).filter(Boolean));
  return nameOf(set) !== undefined && targetOf(sync.value) === nameOf(set) && namespaces.size < 2;
}

function orphanError({ value }: Located): Finding {
  const target = targetOf(value);
  if (target === undefined) return refusal(['spec'], 'The ProgressiveSync names no ApplicationSet in spec.appSetRef.');
  const text = `The ProgressiveSync orders the ApplicationSet ${quoted(target)} of its namespace, which gets the annotations.`;
  return refusal(['spec'], `${text} Add the file that holds it.`);
}
