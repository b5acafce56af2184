import { isSameRevision } from '../../argocd/sources';
import { listed } from '../../common/text';
import type { InFlightView, SetView } from '../../contract/set-view';
import { EXIT } from '../command-error';
import { Fault } from './fault';
import { inFlightNamed, type Flight } from './focus';
import { pinsOf, waveName } from './words';

/** Which of the rollouts in flight an approval or a rejection is for. Where there is doubt, none is. */

const MOST_LISTED = 25;
const HASH = /^(sha256:)?[0-9a-f]+$/;

type Candidates = Flight & Pick<SetView, 'waves'>;

/** `wave` is a weight. */
interface Choice {
  rollout?: string;
  revision?: string;
  wave?: number;
}

/** Undefined if none is named and none can be approved. */
export function chooseCandidate({ rollout, revision, wave }: Choice, view: Candidates): string | undefined {
  if (rollout !== undefined) return rollout;
  const inWave = view.inFlight.filter((open) => wave === undefined || open.wave === wave);
  if (revision !== undefined) return candidateAt(revision, inWave, view).name;
  const latest = inFlightNamed(view, view.rollout?.name);
  // An approval that is repeated must not go to one that the first has superseded, and that has yet to end.
  const gone = latest?.approvedBy === undefined ? [] : supersededBy(latest, view);
  const approvable = inWave.filter((open) => open.offers.includes('approve') && !gone.includes(open));
  if (latest && approvable.includes(latest)) return latest.name;
  if (approvable.length > 1) throw rolloutNeeded('Several rollouts can be approved.', approvable, view);
  return approvable[0]?.name;
}

function candidateAt(revision: string, inWave: readonly InFlightView[], view: Candidates): InFlightView {
  const isMeant = (pinned: string): boolean =>
    isSameRevision(revision, pinned) ||
    (HASH.test(revision) && HASH.test(pinned) && [pinned, pinned.replace('sha256:', '')].some(hasPrefix));
  const hasPrefix = (hash: string): boolean => hash.startsWith(revision);
  const found = inWave.filter(({ pins }) => pins.some((pin) => isMeant(pin.revision)));
  const [only, other] = found;
  if (other) throw rolloutNeeded(`${revision} could mean several rollouts.`, found, view);
  if (only) return only;
  const where = inWave.length < view.inFlight.length ? ' in that wave' : '';
  throw new Fault('rollout-not-found', `No open rollout${where} is at ${revision}.${whatIsOpen(view)}`);
}

/** The older ones that give way once this one is approved: they wait, or have not begun its wave. */
export function supersededBy(approved: InFlightView, { inFlight }: Flight): InFlightView[] {
  return inFlight.filter(
    ({ number, wave, catchesUp, phase, offers }) =>
      !approved.catchesUp &&
      !catchesUp &&
      number < approved.number &&
      wave === approved.wave &&
      (phase === 'Waiting' || offers.includes('reject')),
  );
}

export function whatIsOpen(view: Candidates): string {
  return view.inFlight.length > 0 ? ` Open: ${listOf(view.inFlight, view)}.` : '';
}

function rolloutNeeded(cause: string, rollouts: readonly InFlightView[], view: Candidates): Fault {
  const message = `${cause} Name one with --rollout: ${listOf(rollouts, view)}.`;
  return new Fault('rollout-needed', message, { exitCode: EXIT.usage });
}

function listOf(rollouts: readonly InFlightView[], view: Candidates): string {
  const described = rollouts.toReversed().map((open) => {
    const facts = [open.catchesUp && 'a catch-up', pinsOf(open), waveName(open.wave, view)];
    return `${open.name} (${facts.filter(Boolean).join(', ')})`;
  });
  return listed(described, MOST_LISTED);
}
