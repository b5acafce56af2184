import type { PreviewView } from '../../server/contract/preview';
import type { SetView } from '../../server/contract/set-view';

type Layout = Pick<SetView, 'waves' | 'leftOut'> | PreviewView;
type Place = { name: string; weight: number } | 'left out';

/** The Applications that a draft puts in another wave, each with where it is now. A wave may change its name or its weight. */
export function movesOf(view: SetView, preview: PreviewView): Map<string, string> {
  const now = placesIn(view);
  const moves = new Map<string, string>();
  for (const [name, next] of placesIn(preview)) {
    const present = now.get(name);
    if (present && !isSame(present, next))
      moves.set(name, present === 'left out' ? 'was left out' : `from ${present.name}`);
  }
  return moves;
}

function placesIn({ waves, leftOut }: Layout): Map<string, Place> {
  const places = new Map<string, Place>();
  for (const wave of waves) for (const { name } of wave.applications) places.set(name, wave);
  for (const { name } of leftOut) places.set(name, 'left out');
  return places;
}

function isSame(a: Place, b: Place): boolean {
  return a === 'left out' || b === 'left out' ? a === b : a.name === b.name || a.weight === b.weight;
}
