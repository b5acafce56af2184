import { inflateRawSync } from 'node:zlib';
import type { Progress } from '../engine/model/rollout';
import { FORMAT, type WaveRollout } from './objects';
import { packProgress, progressOf } from './progress';
import { packMemory } from './record';
import { idOf } from './rollout-object';
import { laneStatus, memoryRecord, parseStored, type LaneStatus, type MemoryRecord } from './schema';

/** In format 1 there was no WaveLane. The newest WaveRollout, and the newest that had a plan, held the state. */

/** The WaveRollouts that hold a scope's state, if it is still in format 1: the latest first. */
export function unmigrated(newestFirst: readonly WaveRollout[], lane: LaneStatus | undefined): WaveRollout[] {
  const [latest] = newestFirst;
  if (!latest || latest.spec.id !== undefined) return [];
  // A replica of the older release may have led for a while after the lane was written.
  if (lane && (lane.rollout.id === idOf(latest) || lane.rollout.number > latest.spec.number)) return [];
  const frozen = newestFirst.find(({ status }) => status.plan);
  return frozen && frozen !== latest ? [latest, frozen] : [latest];
}

/** `objects` as `unmigrated` gives them. The plans still point to the chunks of format 1, which have the same content. */
export function laneStatusFrom([latest, frozen]: readonly WaveRollout[], lane?: LaneStatus): LaneStatus | undefined {
  if (!latest) return lane;
  const { metadata, spec, status } = latest;
  const members = status.members && packProgress(unpackOldProgress(status.members));
  const rollout = {
    name: metadata.name,
    id: idOf(latest),
    number: spec.number,
    trigger: spec.trigger,
    status: { ...status, members },
  };
  return parseStored(laneStatus, { rollout, memory: frozen && memoryFrom(frozen) });
}

export function memoryFrom(rollout: WaveRollout): MemoryRecord {
  const { metadata, spec, status } = rollout;
  const { phase, reason, wavesPassed, plan, members } = status;
  const packed = members && packMemory(unpackOldProgress(members));
  return parseStored(memoryRecord, {
    scope: spec.scope,
    name: metadata.name,
    id: idOf(rollout),
    phase,
    reason,
    wavesPassed,
    plan,
    members: packed,
  });
}

/** The same object, which the older release refuses to open. So a replica of it that still runs leaves the scope alone. */
export function closedToFormat1(rollout: WaveRollout): WaveRollout {
  return { ...rollout, spec: { ...rollout.spec, format: FORMAT } };
}

/** Three columns: a byte of state, a byte of flags, four bytes of stopwatch. The ninth flag is the state's top bit. */
function unpackOldProgress(packed: string): Progress[] {
  const bytes = inflateRawSync(Buffer.from(packed, 'base64'));
  const count = bytes.length / 6;
  if (!Number.isInteger(count)) throw new Error('members has an impossible length');
  return Array.from({ length: count }, (_, index) => {
    const state = bytes.readUInt8(index);
    const flags = bytes.readUInt8(count + index) | ((state & 0x80) << 1);
    return progressOf(state & 0x7f, flags, bytes.readInt32BE(2 * count + 4 * index));
  });
}
