import { readOperationId } from '../../../server/argocd/operation-id';
import type { SeenOperation } from '../world';
import { ARGO } from './argocd';
import type { Watches } from './watch';

/** Records each request as it appears on an Application, whoever wrote it. Names are the objects' own. */
export async function watchOperations(watches: Watches, running: () => SeenOperation['running']) {
  const seen: SeenOperation[] = [];
  const present = new Map<string, string | undefined>();
  const overwritten: string[] = [];

  await watches.watch(`${ARGO}/applications`, ({ metadata, operation: request }) => {
    const before = present.get(metadata.uid);
    present.set(metadata.uid, JSON.stringify(request));
    if (!request || before === JSON.stringify(request)) return;
    if (before) overwritten.push(`An operation on ${metadata.name} was overwritten: ${before}`);
    const { revision, revisions, dryRun } = request.sync;
    seen.push({
      application: metadata.name,
      ours: readOperationId(request) !== undefined,
      dryRun: dryRun === true,
      revisions: revisions ?? (revision ? [revision] : []),
      request,
      running: running(),
    });
  });

  return {
    seen,
    /** What can be told of the guarantees from the requests alone. */
    violations(): string[] {
      const syncs = seen.filter(({ request }) => readOperationId(request)?.purpose === 'sync');
      const turns = syncs.map(({ request }) => readOperationId(request)).map((id) => `${id.rollout} ${id.member}`);
      const repeated = syncs.filter((_, index) => turns.indexOf(turns[index]) < index);
      return [...overwritten, ...repeated.map(({ application }) => `${application} was synced twice in one rollout.`)];
    },
  };
}
