import type { PreviewView } from '../../server/contract/preview';
import type { SetView } from '../../server/contract/set-view';

export type Layout = Pick<SetView, 'waves' | 'leftOut'> | PreviewView;
type Wave = Layout['waves'][number];

/**
 * The Applications that a draft puts in another wave, or whose wave it puts in another place, each with what changes.
 * To rename a wave, or to give it another weight in the same order, moves nothing.
 */
export function movesOf(now: Layout, draft: Layout): Map<string, string> {
  const [before, after] = [placesIn(now), placesIn(draft)];
  const formerOf = formerWaves(now.waves, draft.waves, before);
  const stays = (wave: Wave): boolean =>
    formerOf.has(wave) && wave.applications.some(({ name }) => before.get(name) === formerOf.get(wave));
  const reordered = reorderedAmong(draft.waves.filter(stays), (wave) => formerOf.get(wave)?.weight ?? 0);
  const moves = new Map<string, string>();
  for (const [name, next] of after) {
    const present = before.get(name);
    if (present === undefined || (present === 'left out' && next === 'left out')) continue;
    const isSameWave = next !== 'left out' && formerOf.get(next) === present;
    const move = present === 'left out' ? 'was left out' : isSameWave ? reordered.get(next) : `from ${present.name}`;
    if (move) moves.set(name, move);
  }
  return moves;
}

function placesIn({ waves, leftOut }: Layout): Map<string, Wave | 'left out'> {
  const places = new Map<string, Wave | 'left out'>();
  for (const wave of waves) for (const { name } of wave.applications) places.set(name, wave);
  for (const { name } of leftOut) places.set(name, 'left out');
  return places;
}

/** What each wave of the draft is today: the one of its name, or else the one that it has most Applications from. */
function formerWaves(
  now: readonly Wave[],
  draft: readonly Wave[],
  places: ReturnType<typeof placesIn>,
): Map<Wave, Wave> {
  const pairs = draft.flatMap((wave) => {
    const shared = new Map<Wave, number>();
    for (const { name } of wave.applications) {
      const former = places.get(name);
      if (former && former !== 'left out') shared.set(former, (shared.get(former) ?? 0) + 1);
    }
    // The name that a wave gets for want of one changes with its weight.
    const namesakes = now.filter(({ name }) => name === wave.name && name !== `wave ${wave.weight}`);
    for (const former of namesakes) shared.set(former, places.size + 1 + (shared.get(former) ?? 0));
    return [...shared].map(([former, likeness]) => ({ wave, former, likeness }));
  });
  const formerOf = new Map<Wave, Wave>();
  const taken = new Set<Wave>();
  // Where a wave is split in halves, the later half has stayed.
  for (const { wave, former } of pairs.reverse().sort((a, b) => b.likeness - a.likeness)) {
    if (formerOf.has(wave) || taken.has(former)) continue;
    formerOf.set(wave, former);
    taken.add(former);
  }
  return formerOf;
}

/** The fewest waves that explain the new order. Of two that swap, it is the one that now goes sooner. */
function reorderedAmong(waves: readonly Wave[], formerWeight: (wave: Wave) => number): Map<Wave, string> {
  const longest = (runs: Wave[][]): Wave[] => runs.reduce((best, run) => (run.length >= best.length ? run : best), []);
  const wasBefore = (one: Wave | undefined, other: Wave): boolean =>
    one !== undefined && formerWeight(one) < formerWeight(other);
  const runs: Wave[][] = [];
  for (const wave of waves) runs.push([...longest(runs.filter((run) => wasBefore(run.at(-1), wave))), wave]);
  const inOrder = longest(runs);

  const reordered = new Map<Wave, string>();
  for (const wave of waves.filter((each) => !inOrder.includes(each))) {
    const overtaken = inOrder.find((other) => other.weight > wave.weight && wasBefore(other, wave));
    const overtaking = inOrder.filter((other) => other.weight < wave.weight).at(-1);
    reordered.set(wave, overtaken ? `now before ${overtaken.name}` : `now after ${overtaking?.name ?? ''}`);
  }
  return reordered;
}
