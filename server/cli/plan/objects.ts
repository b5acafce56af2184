import * as z from 'zod';
import { autoSyncOf, type SetAutoSync } from '../../argocd/application-set/auto-sync';
import { expandLists, Obstacle } from '../../argocd/application-set/list-generator';
import type { ClusterSecret } from '../../argocd/clusters';
import type { Application, ApplicationSet } from '../../argocd/objects';
import { textAt } from '../../common/fields';
import { quoted } from '../../config/diagnostics';
import { isLabelKey, isLabelValue } from '../../config/parse/selector';
import { nameOf } from '../../config/parse/validate';
import { expecting, mustBe, refuse, scalar } from '../../config/parse/values';
import type { InputDocument } from '../input/documents';
import { inputError } from '../input/files';
import { knownObjectsIn } from '../input/objects';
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

const OBJECT_NAME = /^[a-z\d](?:[a-z\d.-]*[a-z\d])?$/;

/** What a set's list generators give, or why that is not known. */
export type Expansion = { applications: Application[] } | { obstacle: string };

export type InputObject = { file: string; where: () => string } & (
  | { application: Application }
  | { set: ApplicationSet; autoSync: SetAutoSync; expand: () => Expansion }
  | { secret: ClusterSecret }
);

/** The Applications, ApplicationSets and cluster Secrets in a document. */
export function* objectsIn(document: InputDocument): Generator<InputObject> {
  const { file } = document;
  for (const { kind, value, path } of knownObjectsIn(document)) {
    const where = (): string => document.where(path);
    const fail = (field: readonly PropertyKey[], text: string): Error =>
      inputError(document.where([...path, ...field]), text);
    const check = <Value>(schema: z.ZodType<Value>): Value & { apiVersion: string; kind: string } => {
      const result = schema.safeParse(value);
      if (result.success) return { ...result.data, apiVersion: 'argoproj.io/v1alpha1', kind };
      const { path: field = [], message = '' } = result.error.issues[0] ?? {};
      const object = textAt(value, ['metadata', 'name']);
      throw fail(field, `${kind}${object ? ` ${quoted(object)}` : ''}: ${nameOf(field)} ${message}`);
    };
    if (kind === 'Secret') {
      const secret = readClusterSecret(value, fail);
      if (secret) yield { file, where, secret };
    } else if (kind === 'Application') {
      yield { file, where, application: check(application) };
    } else {
      const set = check(applicationSet);
      const isBare: InputDocument['isBare'] = (field) => document.isBare([...path, 'spec', ...field]);
      const render = (): unknown[] => expandLists(value.spec, set.spec?.goTemplate ?? false, isBare);
      yield { file, where, set, autoSync: autoSyncOf(value), expand: () => expansionOf(render) };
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
