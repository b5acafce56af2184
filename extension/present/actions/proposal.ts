/** What an approval or a promotion would give its wave. */
import { proposalOf, proposalOfRevision, type Proposal } from '../../../server/client/changes/proposal';
import type { InFlightView, SetView } from '../../../server/contract/set-view';
import { findOpen } from '../open-rollouts';
import type { Answers, Intent } from './intent';
import { promotable } from './promotion';
import { typedRevision } from './typed-revision';

/** Undefined for any other action, and until a promotion has its revision. */
export function proposalFor(
  intent: Intent,
  view: SetView,
  answers: Pick<Answers, 'pin' | 'revision' | 'stream'>,
): Proposal | undefined {
  if (intent.action === 'approve') return proposalOfOpen(view, findOpen(view, intent.rollout ?? view.rollout?.name));
  const wave = view.waves.find(({ weight }) => weight === intent.wave);
  if (intent.action !== 'promote' || !wave) return undefined;
  const free = wave.applications.filter(({ held, state }) => !held && state !== 'dropped');
  const rollout = answers.pin ? undefined : promotable(view, wave.weight);
  if (rollout) return proposalOf(view, rollout, wave.weight, free);
  const { revision } = typedRevision(answers.revision, view);
  if (revision === undefined) return undefined;
  return proposalOfRevision(view, { stream: view.streams[answers.stream], revision }, wave.weight, free);
}

/** For the wave that it is in, or waits for. */
export function proposalOfOpen(view: SetView, open: InFlightView | undefined): Proposal | undefined {
  return open?.wave === undefined ? undefined : proposalOf(view, open, open.wave);
}
