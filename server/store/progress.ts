import { deflateRawSync, inflateRawSync } from 'node:zlib';
import type { MemberState, Progress } from '../engine/model/rollout';

/** The positions in these two lists are the stored format. Add at the end only. */
const STATES: readonly MemberState[] = [
  'pending',
  'syncing',
  'applied',
  'passed',
  'failed',
  'dropped',
  'held',
  'skipped',
  'deferred',
  'left',
  'unaffected',
];
const FLAGS = ['synced', 'touched', 'mustSync', 'applied', 'pruned', 'diverged', 'approved', 'differed'] as const;

/** The byte of flags is full, so this one is the top bit of the state. */
const PRESUMED = 0x80;

/** Three columns, which compress better than rows: a byte of state, a byte of flags, four bytes of stopwatch. */
const BYTES_PER_MEMBER = 6;

export function packProgress(progress: readonly Progress[]): string {
  const count = progress.length;
  const bytes = Buffer.alloc(count * BYTES_PER_MEMBER);
  progress.forEach((member, index) => {
    bytes[index] = STATES.indexOf(member.state) | (member.presumed ? PRESUMED : 0);
    bytes[count + index] = FLAGS.reduce((flags, flag, bit) => flags | (Number(member[flag]) << bit), 0);
    bytes.writeInt32BE(member.stopwatch, 2 * count + 4 * index);
  });
  return deflateRawSync(bytes).toString('base64');
}

export function unpackProgress(packed: string): Progress[] {
  const bytes = inflateRawSync(Buffer.from(packed, 'base64'));
  const count = bytes.length / BYTES_PER_MEMBER;
  if (!Number.isInteger(count)) throw new Error('status.members has an impossible length');
  return Array.from({ length: count }, (_, index) => {
    const state = STATES[bytes.readUInt8(index) & ~PRESUMED];
    if (!state) throw new Error('status.members has a state that this version does not know');
    const has = (flag: (typeof FLAGS)[number]): boolean =>
      (bytes.readUInt8(count + index) & (1 << FLAGS.indexOf(flag))) !== 0;
    return {
      state,
      synced: has('synced'),
      touched: has('touched'),
      mustSync: has('mustSync'),
      applied: has('applied'),
      pruned: has('pruned'),
      diverged: has('diverged'),
      approved: has('approved'),
      differed: has('differed'),
      presumed: (bytes.readUInt8(index) & PRESUMED) !== 0,
      stopwatch: bytes.readInt32BE(2 * count + 4 * index),
    };
  });
}
