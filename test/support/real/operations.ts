import { readOperationId } from '../../../server/argocd/application/operation-id';
import type { SeenOperation } from '../world';
import { ARGO } from './argocd';
import type { Watches } from './watch';

/** Records each request as it appears on an Application, whoever wrote it. Names are the objects' own. */
export async function watchOperations(watches: Watches, running: () => SeenOperation['running']) {
  const seen: SeenOperation[] = [];
  const present = new Map<string, string | undefined>();
  const violations: string[] = [];
  /** A sync that was withdrawn, or met an outage, may be sent again. */
  const succeeded = new Set<string>();

  await watches.watch(`${ARGO}/applications`, ({ metadata, operation: request, status }) => {
    const { phase, operation: last } = status?.operationState ?? {};
    if (phase === 'Succeeded' && turnOf(last)) succeeded.add(turnOf(last));
    const before = present.get(metadata.uid);
    present.set(metadata.uid, JSON.stringify(request));
    if (!request || before === JSON.stringify(request)) return;
    if (before) violations.push(`An operation on ${metadata.name} was overwritten: ${before}`);
    if (succeeded.has(turnOf(request))) violations.push(`${metadata.name} was synced twice in one rollout.`);
    const { revision, revisions, dryRun } = request.sync;
    seen.push({
      application: metadata.name,
      at: Date.now(),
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
    violations: () => violations,
  };
}

function turnOf(request: SeenOperation['request'] | undefined): string | undefined {
  const id = request && readOperationId(request);
  return id?.purpose === 'sync' ? `${id.rollout} ${id.member}` : undefined;
}
