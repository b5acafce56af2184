// Situations that the wider draws come upon too seldom to count on.
import fc from 'fast-check';
import { evasiveHistories, plotted, type DrawnHistory } from './draw';
import { editTemplate, harmless, often, pause } from './steps';

/** Longer than a sync takes, in milliseconds. */
export const SLOW_SET_PATCH = 5000;

const edits = fc.array(fc.tuple(fc.oneof(often(40, editTemplate), ...harmless), pause), { minLength: 1, maxLength: 3 });

/** The ApplicationSet controller is slow to write a new template to one Application after another. */
export const templateHistories = fc.tuple(evasiveHistories, edits).map(([{ fleet, tempo }, steps]): DrawnHistory => ({
  healthy: true,
  fleet: { ...fleet, adopted: false },
  features: undefined,
  tempo: { ...tempo, setPatch: SLOW_SET_PATCH },
  steps,
}));

/** A change is aborted before its second wave, and someone approves that wave for a commit that still holds it. */
export const abortHistories = plotted('approvedAfterAbort', evasiveHistories).map((history): DrawnHistory => ({
  ...history,
  // The checker blames an aborted rollout only if the last syncs ended well before it.
  steps: [[{ do: 'poll', polled: 'all', level: 3, atRest: true }, 200], ...history.steps],
}));
