import type { Application, OperationRequest, OperationState, Retry } from '../../argocd/objects';
import type { Patch } from '../../kube/cluster';
import { milliseconds, timestamp } from '../time';
import { attempt, isTerminating, type Outcome } from './attempt';
import type { Context } from './context';

/** The Application that an operation runs on. */
export interface Subject {
  readonly context: Context;
  /** Its latest version. */
  readonly application: Application;
  /** Resolves once `application` shows the write. */
  write(patch: Patch): Promise<void>;
  /** Looks again whenever the Application or its cached resources change, for at most `longest` milliseconds. */
  until(condition: () => boolean, longest?: number): Promise<void>;
}

const HISTORY_LIMIT = 10;

/** Runs an operation to its end, with its retries, writing what Argo CD writes in the same order. */
export async function runOperation(subject: Subject, request: OperationRequest): Promise<void> {
  const { context } = subject;
  const { name, uid = '' } = subject.application.metadata;
  const report = (operationState: { [K in keyof OperationState]: OperationState[K] | null }): Promise<void> =>
    subject.write({ status: { operationState } });

  context.tell({ type: 'accepted', name, uid, request });
  // A merge patch: the fields of a state that the requester did not clear leak into this one, and into its retries.
  await report({ operation: request, phase: 'Running', startedAt: timestamp(context.now()), finishedAt: null });
  let outcome = await attempt(subject, request);
  let retries = 0;
  const limit = request.retry?.limit ?? 0;
  while (outcome.phase !== 'Succeeded' && !outcome.terminated && (limit < 0 || retries < limit)) {
    retries += 1;
    const message = `${outcome.message}. Retrying attempt #${retries} at ${kitchenTime(context.now() + backoff(request.retry, retries - 1))}.`;
    const finishedAt = timestamp(context.now());
    await report({ phase: 'Running', message, syncResult: outcome.syncResult, finishedAt, retryCount: retries });
    await subject.until(() => isTerminating(subject), backoff(request.retry, retries));
    if (!isTerminating(subject)) await report({ message: `Retrying operation. Attempt #${retries}`, finishedAt: null });
    const stored = subject.application.status?.operationState?.operation ?? request;
    const unpinned = { ...stored, sync: { ...stored.sync, revision: undefined, revisions: undefined } };
    outcome = await attempt(subject, stored.retry?.refresh ? unpinned : stored);
  }

  const { phase, syncResult } = outcome;
  const succeeded = phase === 'Succeeded';
  context.tell({ type: 'ended', name, uid, request, succeeded });
  if (succeeded && !request.sync?.dryRun && !request.sync?.resources?.length)
    await addHistory(subject, request, outcome);
  const message = !succeeded && retries > 0 ? `${outcome.message} (retried ${retries} times).` : outcome.message;
  const operationState = { phase, message, syncResult, finishedAt: timestamp(context.now()) };
  await subject.write({ operation: null, status: { operationState } });
}

/** The count is raised before the wait is worked out, so the first wait is already multiplied once. */
function backoff(retry: Retry | undefined, retries: number): number {
  const { duration = '5s', factor = 2, maxDuration = '3m' } = retry?.backoff ?? {};
  return Math.min(milliseconds(duration) * factor ** retries, milliseconds(maxDuration));
}

function kitchenTime(time: number): string {
  const date = new Date(time);
  const minutes = String(date.getUTCMinutes()).padStart(2, '0');
  return `${date.getUTCHours() % 12 || 12}:${minutes}${date.getUTCHours() < 12 ? 'AM' : 'PM'}`;
}

function addHistory(subject: Subject, { initiatedBy }: OperationRequest, { syncResult }: Outcome): Promise<void> {
  const { history = [], operationState } = subject.application.status ?? {};
  const entry = {
    ...syncResult,
    revision: syncResult?.revision || undefined,
    resources: undefined,
    id: (history.at(-1)?.id ?? -1) + 1,
    deployStartedAt: operationState?.startedAt,
    deployedAt: timestamp(subject.context.now()),
    initiatedBy,
  };
  return subject.write({ status: { history: [...history, entry].slice(-HISTORY_LIMIT) } });
}
