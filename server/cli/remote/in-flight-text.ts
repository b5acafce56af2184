import type { InFlightView, SetView } from '../../contract/set-view';
import { table, type Line } from '../terminal';
import type { Flight } from './focus';
import { coloured, newerFailureOf, pinsOf, waveName } from './words';

const MOST_CANDIDATES = 5;

/** Those in flight that the headline does not tell of. */
export function othersInFlight({ inFlight, rollout }: Flight): InFlightView[] {
  return inFlight.filter(({ name }) => name !== rollout?.name);
}

/** Newest first, as the waves are. Nothing, if the headline says it all. */
export function inFlightText(view: SetView, everything: boolean): Line[] {
  if (othersInFlight(view).length === 0) return [];
  const cut = everything ? [] : view.inFlight.filter(isCandidate).slice(0, -MOST_CANDIDATES);
  const shown = view.inFlight.filter((open) => !cut.includes(open)).reverse();
  const rows = shown.map((open): Line => {
    const { name, wave, phase, catchesUp, approvedBy, reason } = open;
    const remarks = [catchesUp && 'A catch-up.', approvedBy && `Approved by ${approvedBy}.`, reason.message];
    return [name, pinsOf(open) || '-', waveName(wave, view), coloured(phase), remarks.filter(Boolean).join(' ')];
  });
  return [
    [],
    [{ text: 'In flight', colour: 'bold' }],
    ...table(rows, '  '),
    ...(cut.length > 0 ? [[`  and ${cut.length} older before an approval, which --all lists`]] : []),
    ...[...new Set(view.inFlight.flatMap(newerFailureOf))].map((text) => ['  ', text]),
  ];
}

function isCandidate({ offers, catchesUp }: InFlightView): boolean {
  return offers.includes('approve') && !catchesUp;
}
