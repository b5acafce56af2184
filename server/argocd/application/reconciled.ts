import type { Application } from '../objects';

/** `reconciledAt` counts whole seconds. The rest allows for two clocks that run at different speeds. */
export const RESOLUTION = 1100;

/** Argo CD reports these without comparing, and leaves `reconciledAt` as it was. */
const WITHOUT_COMPARISON = ['InvalidSpecError', 'UnknownError'];

/** An Application's `status.reconciledAt`. Argo CD's clock and ours may differ, so the two are never compared. */
export interface Reconciled {
  at: string;
  /** By our clock: from when on a comparison would write another value. */
  outdatedFrom: number;
}

/** Undefined where a refresh may be answered without a new value. `previous` is of the last version that was seen. */
export function reconciledOf(
  { status = {} }: Application,
  previous: Reconciled | undefined,
  now: number,
): Reconciled | undefined {
  const { reconciledAt: at, conditions = [], operationState } = status;
  if (!at || conditions.some(({ type }) => WITHOUT_COMPARISON.includes(type))) return undefined;
  // The end of an operation is by Argo CD's clock too, and shows that this second is over.
  if (Date.parse(operationState?.finishedAt ?? '') > Date.parse(at)) return { at, outdatedFrom: -Infinity };
  return previous?.at === at ? previous : { at, outdatedFrom: now + RESOLUTION };
}

/** The value that a refresh which is asked for now has to replace. Undefined if its answer may have the same one. */
export function outdatedAt(reconciled: Reconciled | undefined, now: number): string | undefined {
  return reconciled && now >= reconciled.outdatedFrom ? reconciled.at : undefined;
}
