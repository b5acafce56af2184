/** One Application, from what it runs to what it would get. */
import { NoAnswer, type Application, type ApplicationApi, type ManagedResource } from './argocd-api';
import type { NoteCode } from './changes';
import { differences, type Difference } from './diffs';
import { comparableWith, keyOf, manifestsIn, only, type Manifests } from './manifests';
import type { Move } from './proposal';
import { isComparedAt, isRenderable, whyLive } from './standing';

export interface Comparison {
  differences: Difference[];
  notes: NoteCode[];
}

type Found = Map<string, Difference>;

/** `followsHead`: the revisions were the heads once, so it is worth saying if the branch has moved away from them. */
export async function compare(
  api: ApplicationApi,
  application: Application,
  move: Move,
  followsHead: boolean,
): Promise<Comparison> {
  const to = move.sources.flatMap((source) => source.to ?? []);
  const from = move.sources.flatMap((source) => source.from ?? []);
  if (to.length === 0 || to.length < move.sources.length)
    throw new NoAnswer('Waves cannot tell which revision each of its sources would get.');
  const destination = application.spec.destination?.namespace;
  const render = async (revisions?: string[]): Promise<Manifests> =>
    manifestsIn(await api.render(application, revisions), destination);

  let cause = whyLive(application, move);
  if (cause) {
    const own = await argocdsOwn(api, application, to);
    if (own) return { differences: [...own.values()], notes: [cause] };
    if (!isRenderable(application))
      throw new NoAnswer('With hydrateTo, Argo CD compares only the newest commit of the synced branch.');
  }
  const target = await render(to);
  const running = cause ? undefined : from.join() === to.join() ? target : await render(from).catch(unlessRefused);
  if (!running) cause ??= 'not-rendered';
  const live = running ? [] : await api.managedResources();
  const changesTo = (manifests: Manifests): Found =>
    running ? differences(running, manifests, 'revision') : againstLive(live, manifests, destination);

  const found = changesTo(target);
  const notes: NoteCode[] = cause ? [cause] : [];
  // Two renderings show neither drift, which the sync would undo, nor a change to a Secret's values.
  const isUnseen = (key: string): boolean => !found.has(key) || target.get(key)?.isSecret === true;
  const isCurrent = isComparedAt(application, to);
  const hasUnseen = outOfSyncIn(application).some(isUnseen);
  const own = hasUnseen ? await argocdsOwn(api, application, to) : undefined;
  for (const [key, difference] of own ?? []) if (isUnseen(key)) found.set(key, difference);
  const isSure = hasUnseen ? own !== undefined : isCurrent;
  if (!isSure && [...target.values()].some(({ isSecret }) => isSecret)) notes.push('secrets-unknown');

  if (followsHead && !isCurrent) {
    const head = await render().catch(() => undefined);
    notes.push(...sinceThen(head, target, found, changesTo));
  }
  return { differences: [...found.values()], notes };
}

/** What has become of the change on the branch. */
function sinceThen(
  head: Manifests | undefined,
  target: Manifests,
  found: Found,
  changesTo: (head: Manifests) => Found,
): NoteCode[] {
  if (!head) return ['head-unknown'];
  if (differences(target, head, 'revision').size === 0) return [];
  const left = changesTo(head);
  return [found.size > 0 && [...found.keys()].every((key) => !left.has(key)) ? 'dropped-since' : 'changed-since'];
}

/** The diff that Argo CD's own UI shows. Undefined unless that is of these revisions. */
async function argocdsOwn(api: ApplicationApi, earlier: Application, to: string[]): Promise<Found | undefined> {
  if (!isComparedAt(earlier, to)) return undefined;
  const resources = await api.managedResources();
  // The answer names no revision, and a commit may have come meanwhile.
  const application = await api.read();
  if (!isComparedAt(application, to)) return undefined;
  const outOfSync = new Set(outOfSyncIn(application));
  const side = (state: keyof ManagedResource): Manifests =>
    only(
      manifestsIn(
        resources.map((resource) => resource[state]),
        application.spec.destination?.namespace,
      ),
      (_, key) => outOfSync.has(key),
    );
  return differences(side('normalizedLiveState'), side('predictedLiveState'), 'live');
}

/** Argo CD lists no hook among the live resources. */
function againstLive(live: ManagedResource[], rendered: Manifests, destination: string | undefined): Found {
  const target = only(rendered, ({ isHook }) => !isHook);
  const before = manifestsIn(
    live.map(({ liveState }) => liveState),
    destination,
  );
  return differences(comparableWith(before, target), target, 'live');
}

function outOfSyncIn({ spec, status }: Application): string[] {
  return (status?.resources ?? [])
    .filter((resource) => resource.status === 'OutOfSync')
    .map((resource) => keyOf(resource, spec.destination?.namespace));
}

/** A forced push may have taken the old revision away. */
function unlessRefused(error: unknown): undefined {
  if (error instanceof NoAnswer) return undefined;
  throw error;
}
