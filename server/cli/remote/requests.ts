import { randomUUID } from 'node:crypto';
import { listed } from '../../common/text';
import { everyApplication } from '../../contract/applications';
import type { ActionName, Command, Start } from '../../contract/commands';
import type { HistoryView } from '../../contract/history';
import { nameAfter } from '../../contract/revision-order';
import type { SetView } from '../../contract/set-view';
import type { Asked } from '../../engine/history/asked';
import { EXIT } from '../command-error';
import { chooseCandidate, whatIsOpen } from './candidates';
import type { Named } from './connect';
import { Fault } from './fault';
import { inFlightNamed } from './focus';
import type { Goal } from './verdict';

/** From what was typed and the view of that moment, to a command or the goal of a wait. */

export interface RequestFlags {
  rollout?: string;
  comment?: string;
  wave?: string;
  accept?: string;
  revision?: string;
  exact?: boolean;
  repo?: string;
  chart?: string;
  targetRevision?: string;
  all?: boolean;
  key?: string;
}

/** What `--revision` and the flags that go with it ask for. */
export interface Wanted extends Pick<Start, 'exact' | 'stream'> {
  revision: string;
}

export function commandFor(action: ActionName, flags: RequestFlags, view: SetView, named?: Named): Command {
  const { rollout, comment } = flags;
  const application = named ? memberName(named, view) : '';
  const meant = (latest = view.rollout?.name): string => {
    const name = rollout ?? latest;
    if (name === undefined) throw new Fault('not-applicable', `The set has had no rollout. ${view.reason.message}`);
    return name;
  };
  switch (action) {
    case 'start':
      return startFor(flags);
    // These outlast rollouts, and an emergency stop must not be refused because another has just opened.
    case 'pause':
    case 'resume':
      return { action, rollout, comment, wave: weightOf(flags.wave, view) };
    case 'hold':
      return { action, rollout, comment, application };
    case 'release':
      return { action, rollout, comment, ...(named ? { application } : { wave: weightOf(flags.wave, view) }) };
    case 'promote': {
      const { revision, stream } = wantedBy(flags) ?? {};
      const source = revision === undefined ? { rollout: meant() } : { rollout, revision, stream };
      return { action, ...source, comment: comment ?? '', wave: weightOf(flags.wave ?? '', view) };
    }
    case 'approve': {
      const wave = weightOf(flags.wave, view);
      const name = meant(chooseCandidate({ ...flags, wave }, view));
      return { action, rollout: name, comment, wave: wave ?? waveToApprove(name, view), accept: flags.accept };
    }
    case 'reject':
      return { action, rollout: meant(chooseCandidate({ ...flags, wave: undefined }, view)), comment: comment ?? '' };
    case 'abort':
    case 'retry':
      return { action, rollout: meant(), comment };
    case 'rollback':
      return { action, rollout: meant(view.rollbackOf), comment };
    case 'skip': {
      // It may be in the hands of an older rollout, or of a catch-up.
      const shown = everyApplication(view).find(({ name }) => name === application);
      return { action, rollout: meant(inFlightNamed(view, shown?.rollout)?.name), comment, application };
    }
  }
}

function memberName({ namespace, name }: Named, view: SetView): string {
  if (namespace === undefined || namespace === view.namespace) return name;
  const message = `${view.name} is in the namespace ${view.namespace}, so ${namespace}/${name} is none of its Applications.`;
  throw new Fault('application-not-found', message, { exitCode: EXIT.usage });
}

/** There is always a key, so a request whose answer was lost can be sent again. */
export function startFor(flags: RequestFlags): Start {
  const { key = randomUUID(), all, comment } = flags;
  return { action: 'start', key, ...wantedBy(flags), all, comment };
}

export function wantedBy({ revision, exact, repo, chart, targetRevision }: RequestFlags): Wanted | undefined {
  const stream = (repo ?? chart ?? targetRevision) === undefined ? undefined : { repoURL: repo, chart, targetRevision };
  if (revision !== undefined) return { revision, exact, stream };
  if (!(stream ?? exact)) return undefined;
  const message = '--exact, --repo, --chart and --target-revision need --revision.';
  throw new Fault('bad-request', message, { exitCode: EXIT.usage });
}

function waveToApprove(name: string, view: SetView): number {
  const open = inFlightNamed(view, name);
  if (open?.wave !== undefined && (open.offers.includes('approve') || open.approvedBy !== undefined)) return open.wave;
  const rollout = open ?? view.rollout;
  if (rollout?.name !== name)
    throw new Fault('stale-rollout', `${name} is not the latest rollout, and is not open.${whatIsOpen(view)}`);
  const where = view.inFlight.some((other) => other !== open) ? ` in ${name}` : '';
  const { reason } = where ? rollout : view;
  throw new Fault('not-applicable', `No wave is waiting for approval${where}. ${reason.message}`);
}

/** A wave is meant by its name, or else by its weight. */
export function weightOf(wave: string, view: SetView): number;
export function weightOf(wave: string | undefined, view: SetView): number | undefined;
export function weightOf(wave: string | undefined, { waves }: SetView): number | undefined {
  if (wave === undefined) return undefined;
  const named = waves.filter(({ name }) => name === wave);
  const [found, another] = named.length > 0 ? named : waves.filter(({ weight }) => String(weight) === wave);
  if (found && !another) return found.weight;
  const all =
    listed(
      waves.map(({ name, weight }) => `${name} (${weight})`),
      20,
    ) || 'none';
  const message = `The set has ${another ? 'several waves named' : 'no wave'} ${wave}. Give a name or a weight: ${all}.`;
  throw new Fault('wave-not-found', message, { exitCode: EXIT.usage });
}

/** What `wait` is for. */
export function goalOfWait(
  { rollout, revision, exact, wave }: RequestFlags,
  view: SetView,
  history: HistoryView,
): Goal {
  if (rollout === undefined) {
    const isOutOfReach = ['Unmanaged', 'Observing', 'Deleting'].includes(view.phase);
    if (isOutOfReach || (view.phase === 'Idle' && view.reason.code !== 'Starting' && revision === undefined)) {
      throw new Fault('not-applicable', `There is no rollout to wait for. ${view.reason.message}`);
    }
  }
  return {
    asked: rollout === undefined ? undefined : askedAs(rollout, view, history),
    group: view.group?.name,
    wave: weightOf(wave, view),
    follows: rollout === undefined && !exact,
  };
}

function askedAs(rollout: string, view: SetView, { rollouts, deeds }: HistoryView): Asked {
  const started = deeds.find(({ start }) => start?.rollout === rollout)?.start;
  if (started) return started;
  if ([view.rollout, ...view.inFlight, ...rollouts].some((known) => known?.name === rollout)) return { rollout };
  const open = view.rollout?.endedAt === undefined ? view.rollout : undefined;
  // A catch-up may have taken the number after it.
  const last = open && (rollouts.find(({ number }) => number > open.number) ?? open);
  if (last && nameAfter(last) === rollout) return { rollout, queued: true };
  throw new Fault(
    'rollout-not-found',
    `The set has no rollout ${rollout} on record. \`argocd-waves history\` lists them.`,
  );
}
