/** What a typed revision stands for. The backend takes only whole ones, since it cannot ask Git. */
import { everyApplication } from '../../../server/contract/applications';
import { FIXED_REVISION } from '../../../server/contract/fixed-revision';
import type { SetView } from '../../../server/contract/set-view';

export interface TypedRevision {
  /** Absent if nothing is typed, or there is a fault. */
  revision?: string;
  fault?: string;
}

export function typedRevision(text: string, view: SetView): TypedRevision {
  const isHex = /^[0-9a-f]+$/i.test(text.trim());
  const typed = isHex ? text.trim().toLowerCase() : text.trim();
  if (typed === '') return {};
  if (FIXED_REVISION.test(typed)) return { revision: typed };
  if (!isHex)
    return { fault: 'Give a commit SHA, a digest or an exact chart version. A branch, a tag or a range can move.' };
  const [revision, other] = typed.length < 7 ? [] : [...revisionsIn(view)].filter((known) => known.startsWith(typed));
  if (revision !== undefined && other === undefined) return { revision };
  const cause = other === undefined ? 'This tab does not know the rest of that SHA' : 'Several commits begin like that';
  return { fault: `${cause}. Give all 40 characters, as git rev-parse prints them.` };
}

function revisionsIn(view: SetView): Set<string> {
  const { rollout, inFlight, waves, newerRevisions = [] } = view;
  return new Set([
    ...[rollout ?? [], inFlight].flat().flatMap(({ pins }) => pins.map(({ revision }) => revision)),
    ...waves.flatMap(({ released }) => released),
    ...everyApplication(view).flatMap(({ runs, from }) => [...runs, ...from]),
    ...newerRevisions,
  ]);
}
