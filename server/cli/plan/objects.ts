import * as z from 'zod';
import { autoSyncOf, type SetAutoSync } from '../../argocd/application-set/auto-sync';
import { expandLists, Obstacle } from '../../argocd/application-set/list-generator';
import type { ClusterSecret } from '../../argocd/clusters';
import type { Application, ApplicationSet } from '../../argocd/objects';
import { isMapping } from '../../common/fields';
import { nearest, quoted } from '../../config/diagnostics';
import { isLabelKey, isLabelValue } from '../../config/parse/selector';
import { nameOf } from '../../config/parse/validate';
import { expecting, mustBe, refuse, scalar } from '../../config/parse/values';
import type { InputDocument } from '../input/documents';
import { inputError } from '../input/files';
import { A_LABEL_VALUE, readClusterSecret } from './secrets';

// The trim functions trust the API server to have checked an object. Files have had no such check, so these
// schemas pass on only what a plan depends on, and only in the right shape.

const fields = <Shape extends z.ZodRawShape>(shape: Shape): z.ZodObject<Shape> =>
  z.object(shape, expecting('a mapping'));
const list = <Item>(item: z.ZodType<Item>): z.ZodType<Item[]> => z.array(item, expecting('a list'));
/** As in Kubernetes, null is the same as leaving a field out. */
const optional = <Value>(schema: z.ZodType<Value>): z.ZodType<Value | undefined> =>
  schema.nullish().transform((value) => value ?? undefined);

const text = optional(scalar('text', (written) => written));
const name = scalar('a name of 1 to 253 characters with no spaces', (written) =>
  /^[^\s\p{C}]{1,253}$/u.test(written) ? written : undefined,
);
/** kubectl reads YAML 1.1, which has more words for true and false. */
const flag = scalar('true or false', (written) => {
  if (/^(true|yes|on|y)$/i.test(written)) return true;
  return /^(false|no|off|n)$/i.test(written) ? false : undefined;
});

const textsBy = (fix: string): z.ZodType<Record<string, string> | undefined> => {
  const value = z
    .union([z.string(), z.boolean(), z.null()], { error: ({ input }) => `${mustBe('text', input)} ${fix}` })
    .transform((written) => String(written ?? ''));
  return optional(z.record(z.string(), value, expecting('a mapping')));
};

/** No selector could name a label with a stray space or a look-alike letter, so its Application would slip past. */
const labels = textsBy('A label has one value.').superRefine((written = {}, context) => {
  for (const [key, value] of Object.entries(written)) {
    if (!isLabelKey(key)) refuse(context, `has the key ${quoted(key)}, which Kubernetes refuses.`);
    else if (!isLabelValue(value)) refuse(context, mustBe(A_LABEL_VALUE, value), undefined, [key]);
  }
});

const metadata = fields({
  name,
  namespace: text,
  labels,
  annotations: textsBy('Kubernetes refuses anything else. Write "|" after the colon and the YAML indented below it.'),
  ownerReferences: optional(
    list(fields({ kind: name, name }).transform((owner) => ({ ...owner, apiVersion: '', uid: '' }))),
  ),
});

const source = fields({ repoURL: text, chart: text, targetRevision: text, tagPrefix: text });

const application = fields({
  metadata,
  spec: optional(
    fields({
      source: optional(source),
      sources: optional(list(source)),
      destination: optional(fields({ server: text, name: text })),
      sourceHydrator: optional(
        fields({
          drySource: optional(fields({ repoURL: text })),
          syncSource: optional(fields({ repoURL: text, targetBranch: text })),
        }),
      ),
      syncPolicy: optional(fields({ automated: optional(fields({ enabled: optional(flag) })) })),
    }),
  ),
});

const applicationSet = fields({
  metadata,
  spec: optional(
    fields({
      strategy: optional(fields({ type: text })),
      goTemplate: optional(flag),
      // Read only to find our annotations in the wrong place. It need not be valid before it is rendered.
      template: fields({ metadata: fields({ annotations: textsBy('') }) })
        .optional()
        .catch(undefined),
    }),
  ),
});

const KINDS = ['Application', 'ApplicationSet'];
const DEEPEST_LIST = 8;
const OBJECT_NAME = /^[a-z\d](?:[a-z\d.-]*[a-z\d])?$/;

/** What a set's list generators give, or why that is not known. */
export type Expansion = { applications: Application[] } | { obstacle: string };

export type InputObject = { file: string; where: () => string } & (
  | { application: Application }
  | { set: ApplicationSet; autoSync: SetAutoSync; expand: () => Expansion }
  | { secret: ClusterSecret }
);

/** The Applications, ApplicationSets and cluster Secrets in a document, with lists unpacked and other kinds passed over. */
export function* objectsIn(
  document: InputDocument,
  value = document.value,
  path: PropertyKey[] = [],
): Generator<InputObject> {
  const { file } = document;
  const where = (): string => document.where(path);
  if (value === null) return;
  if (path.length > DEEPEST_LIST) throw inputError(where(), 'lists are nested too deeply.');
  if (Array.isArray(value)) {
    for (const [index, item] of value.entries()) yield* objectsIn(document, item, [...path, index]);
    return;
  }
  // The text is not repeated: it may be a key or a token that has slipped out of its Secret.
  if (!isMapping(value)) throw inputError(where(), 'a document or item must be a Kubernetes object, not plain text.');

  const { kind, apiVersion, items = null } = value;
  if ('items' in value && (kind === undefined || textOf(kind).endsWith('List'))) {
    yield* objectsIn(document, items, [...path, 'items']);
  } else if (typeof kind !== 'string' || kind === '') {
    // A Helm values file has no kind either, and is none of our business.
    const fix = 'The lists of "argocd" have none: export with "kubectl get".';
    if ('metadata' in value) throw inputError(where(), `kind ${mustBe('a kind such as Application', kind)} ${fix}`);
  } else if ((apiVersion ?? 'v1') === 'v1' && nearest(kind.normalize('NFKC'), ['Secret'], 2)) {
    const secret = readClusterSecret(value, (field, text) => inputError(document.where([...path, ...field]), text));
    if (secret) yield { file, where, secret };
  } else if (typeof apiVersion !== 'string' || nearest(apiVersion.split('/')[0] ?? '', ['argoproj.io'], 2)) {
    const check = <Value>(schema: z.ZodType<Value>): Value & { apiVersion: string; kind: string } => {
      const result = schema.safeParse(value);
      if (result.success) return { ...result.data, apiVersion: 'argoproj.io/v1alpha1', kind };
      const { path: field = [], message = '' } = result.error.issues[0] ?? {};
      const object = isMapping(value.metadata) ? textOf(value.metadata.name) : '';
      throw inputError(
        document.where([...path, ...field]),
        `${kind}${object && ` ${quoted(object)}`}: ${nameOf(field)} ${message}`,
      );
    };
    const meant = nearest(kind.normalize('NFKC'), KINDS, 2);
    if (kind === 'Application') {
      yield { file, where, application: check(application) };
    } else if (kind === 'ApplicationSet') {
      const set = check(applicationSet);
      const isBare: InputDocument['isBare'] = (field) => document.isBare([...path, 'spec', ...field]);
      const render = (): unknown[] => expandLists(value.spec, set.spec?.goTemplate ?? false, isBare);
      yield { file, where, set, autoSync: autoSyncOf(value), expand: () => expansionOf(render) };
    } else if (meant || !/^[A-Z][A-Za-z\d]*$/.test(kind)) {
      throw inputError(where(), `Argo CD has no kind ${quoted(kind)}. Did you mean ${meant ?? 'Application'}?`);
    }
  }
}

function expansionOf(render: () => unknown[]): Expansion {
  try {
    const applications = new Map<string, Application>();
    for (const rendered of render()) {
      const { data, error } = application.safeParse(rendered);
      if (!data) {
        const { path = [], message = '' } = error.issues[0] ?? {};
        throw new Obstacle(`in its template, ${nameOf(path)} ${message.replace(/\.$/, '')}`);
      }
      const { name } = data.metadata;
      if (!OBJECT_NAME.test(name)) throw new Obstacle(`it gives the name ${quoted(name)}, which Kubernetes refuses`);
      if (applications.has(name)) throw new Obstacle(`it gives the name ${quoted(name)} twice, which Argo CD refuses`);
      applications.set(name, { ...data, apiVersion: 'argoproj.io/v1alpha1', kind: 'Application' });
    }
    return { applications: [...applications.values()] };
  } catch (error) {
    if (error instanceof Obstacle) return { obstacle: error.message };
    throw error;
  }
}

function textOf(value: unknown): string {
  return typeof value === 'string' || typeof value === 'boolean' ? String(value) : '';
}
