import { deflateRawSync, inflateRawSync } from 'node:zlib';
import { memoised } from '../common/memo';
import { UNTOUCHED, type MemberState, type Progress } from '../engine/model/rollout';

type Flag = Exclude<keyof Progress, 'state' | 'stopwatch'>;

/** These numbers are the stored format. A new state or flag does not compile until it has one. */
const STATES: Record<MemberState, number> = {
  pending: 0,
  syncing: 1,
  applied: 2,
  passed: 3,
  failed: 4,
  dropped: 5,
  held: 6,
  skipped: 7,
  deferred: 8,
  left: 9,
  unaffected: 10,
};
const BITS: Record<Flag, number> = {
  synced: 0,
  touched: 1,
  mustSync: 2,
  applied: 3,
  pruned: 4,
  diverged: 5,
  approved: 6,
  differed: 7,
  presumed: 8,
  unchanged: 9,
  runsHooks: 10,
  proves: 11,
  readmitted: 12,
  mayOverwrite: 13,
  despiteEmpty: 14,
  replaced: 15,
};

const STATE_NAMES = new Map((Object.keys(STATES) as MemberState[]).map((state) => [STATES[state], state]));
const FLAGS = Object.keys(BITS) as Flag[];
const MASKS = new Map<string, number>(FLAGS.map((flag) => [flag, 1 << BITS[flag]]));
const KNOWN_BITS = FLAGS.reduce((bits, flag) => bits | (1 << BITS[flag]), 0);

/** Columns compress better than rows. They are a byte of state, three of a byte of flags, and four bytes of stopwatch. */
const BYTES_PER_MEMBER = 8;

/** Each step compares every open rollout with what is stored, and most have not changed. */
export const packProgress = memoised((progress: readonly Progress[]): string => {
  const count = progress.length;
  const bytes = Buffer.alloc(count * BYTES_PER_MEMBER);
  progress.forEach((member, index) => {
    const flags = flagsOf(member);
    bytes[index] = STATES[member.state];
    bytes[count + index] = flags & 0xff;
    bytes[2 * count + index] = (flags >> 8) & 0xff;
    bytes[3 * count + index] = flags >> 16;
    bytes.writeInt32BE(member.stopwatch, 4 * count + 4 * index);
  });
  return deflateRawSync(bytes).toString('base64');
});

function flagsOf(member: Progress): number {
  let flags = 0;
  // V8 reads an object's own fields in their order far quicker than by a list of names.
  for (const field in member) if (member[field as keyof Progress] === true) flags |= MASKS.get(field) ?? 0;
  return flags;
}

export function unpackProgress(packed: string): Progress[] {
  const bytes = inflateRawSync(Buffer.from(packed, 'base64'));
  const count = bytes.length / BYTES_PER_MEMBER;
  if (!Number.isInteger(count)) throw new Error('members has an impossible length');
  return Array.from({ length: count }, (_, index) => {
    const flags =
      bytes.readUInt8(count + index) |
      (bytes.readUInt8(2 * count + index) << 8) |
      (bytes.readUInt8(3 * count + index) << 16);
    return progressOf(bytes.readUInt8(index), flags, bytes.readInt32BE(4 * count + 4 * index));
  });
}

export function progressOf(stateNumber: number, flags: number, stopwatch: number): Progress {
  const state = STATE_NAMES.get(stateNumber);
  if (!state || flags & ~KNOWN_BITS) throw new Error('members has a state or a flag that this version does not know');
  const progress = { ...UNTOUCHED, state, stopwatch };
  for (const flag of FLAGS) progress[flag] = (flags & (1 << BITS[flag])) !== 0;
  return progress;
}
