import { createHash } from 'node:crypto';
import { deflateRawSync } from 'node:zlib';
import { fingerprint } from '../../../server/argocd/fingerprint';
import { logged } from '../../../server/engine/commands/decision';
import { MOST_CHECKS } from '../../../server/engine/gates/gates';
import { UNTOUCHED } from '../../../server/engine/model/rollout';
import { decodePlan, encodePlan } from '../../../server/store/plan-chunks';
import { MOST_HELD } from '../../../server/engine/commands/scope-commands';
import { laneStatusFrom } from '../../../server/store/format-1';
import { laneRef, ownedBy } from '../../../server/store/objects';
import { packProgress, unpackProgress } from '../../../server/store/progress';
import { decodeRollout, encodeMemory, encodeRollout } from '../../../server/store/record';
import { rolloutObjectOf } from '../../../server/store/rollout-object';
import { laneStatus, parseStored } from '../../../server/store/schema';
import { summaryOf } from '../../../server/store/summary';

const LIMIT = 256 * 1024;
const noise = (seed) => createHash('sha256').update(String(seed)).digest();
const hex = (seed, length) => noise(seed).toString('hex').slice(0, length);
const many = (count, make) => Array.from({ length: count }, (_, index) => make(index));
const STATES = 'pending syncing applied passed failed dropped held skipped deferred left unaffected'.split(' ');
const size = (object) => Buffer.byteLength(JSON.stringify(object));

/** As large and as little compressible as a rollout gets: a stream and a wave per member, every list full. */
function worstRollout(count) {
  const long = '語'.repeat(2000);
  const reason = { code: 'SyncFailed', message: long };
  const name = 'a'.repeat(253);
  const pin = { key: 'k'.repeat(500), revision: hex(0, 64), headOnly: true };
  const request = {
    action: 'skip',
    by: name,
    after: name,
    pin,
    undo: true,
    despitePause: true,
    skip: many(5, (i) => ({ uid: hex(i, 36), spec: hex(i, 16), revisions: many(10, (j) => hex(j, 40)) })),
  };
  const deed = { action: 'skip', by: name, at: '2026-01-01T00:00:00Z', comment: '\0'.repeat(500), application: name };
  return {
    name: `${'s'.repeat(200)}-1`,
    uid: 'uid',
    number: 1,
    trigger: { code: 'Adopted', message: 'why' },
    phase: 'Running',
    reason,
    startedAt: 1_000,
    wave: 200,
    waveEnds: many(200, (index) => 2_000 + index),
    plan: {
      onNewChange: 'finish',
      pins: many(count, (i) => ({ key: `k${i}`, repoURL: hex(i, 60), targetRevision: 'HEAD', revision: hex(-i, 40) })),
      waves: many(count, (i) => ({
        name: '語'.repeat(i % 9 ? 29 : 63),
        weight: i,
        maxParallel: 1,
        waitFor: 'healthy',
        timeout: 1,
        approval: false,
        maxFailures: 1,
        bake: 1,
        before: [],
        after: [],
      })),
      members: many(count, (i) => ({
        uid: hex(`u${i}`, 36),
        name: hex(`n${i}`, 63),
        wave: i,
        spec: hex(`s${i}`, 16),
        pins: [i],
        ...{ set: 'set', project: 'default', placedBy: '', sources: '', prune: false, leftovers: 0, operation: '' },
      })),
    },
    progress: many(count, (i) => {
      const bytes = noise(i);
      const state = STATES[bytes[0] % STATES.length];
      const flags = Object.keys(UNTOUCHED)
        .filter((field) => UNTOUCHED[field] === false)
        .map((flag, bit) => [flag, Boolean((bytes.readUInt16BE(1) >> bit) & 1)]);
      // Any second of half a year, running or stopped.
      return { state, ...Object.fromEntries(flags), stopwatch: bytes.readInt32BE(12) >> 7 };
    }),
    claims: many(100, (member) => ({
      member,
      resourceVersion: '9'.repeat(19),
      replaces: `${hex(member, 16)}@2026-01-01T00:00:00Z`,
    })),
    messages: many(20, (i) => ({ application: 'a'.repeat(250) + i, ...reason })),
    failure: { ...reason, about: name },
    askedApproval: 19_000,
    bakingSince: 1_700,
    checks: many(MOST_CHECKS, (i) => ({
      wave: 19_000 + i,
      when: 'before',
      index: 9,
      state: 'asking',
      failures: 1_000,
      since: 1_600,
      last: { outcome: 'pending', text: long, askedAt: 1_650 },
    })),
    frozenAt: 1_500,
    request,
    next: request,
    audit: many(50, () => deed).reduce((log, next) => logged(log, next), []),
  };
}

const SCOPE = { namespace: 'argocd', name: 's'.repeat(253), uid: 'scope' };

function store(rollout) {
  const { pointer, chunks } = encodePlan(rollout.plan, rollout, ownedBy(SCOPE));
  const record = encodeRollout(rollout, pointer);
  const object = rolloutObjectOf(record, laneRef(SCOPE.name), ownedBy(SCOPE));
  const memory = encodeMemory(rollout, SCOPE.name, pointer);
  return JSON.parse(JSON.stringify({ record, object, memory, chunks }));
}

test.each([
  [10_000, 20],
  [20_000, 3],
])('no object of a %d-member rollout passes 256 KiB, and it opens with %d messages', (count, messages) => {
  const rollout = worstRollout(count);
  const { record, object, memory, chunks } = store(rollout);
  const lane = { ...object, status: { rollout: record } };
  const unfrozen = encodeRollout({ ...rollout, plan: undefined }, undefined);
  const nextLane = { ...object, status: { rollout: unfrozen, memory } };
  const scope = { ...object, status: { held: many(MOST_HELD, () => SCOPE.name), actions: rollout.audit, memory } };
  expect(chunks.length).toBeGreaterThan(1);
  expect(Math.max(...[lane, nextLane, scope, object, ...chunks].map(size))).toBeLessThan(LIMIT);
  expect(Math.max(...[object, ...chunks].map(({ metadata }) => metadata.name.length))).toBeLessThanOrEqual(253);

  const opened = decodeRollout(parseStored(laneStatus, lane.status).rollout, decodePlan(chunks));
  const withoutMessages = (record) =>
    fingerprint({
      ...record,
      reason: record.reason.code,
      failure: { ...record.failure, message: '' },
      messages: 0,
      checks: record.checks.map((check) => ({ ...check, last: { ...check.last, text: '' } })),
    });
  expect(opened.messages).toHaveLength(messages);
  expect(withoutMessages(opened)).toBe(withoutMessages(rollout));
});

test.each([1, 4, 400])(
  'a summary does not take a WaveRollout past 256 KiB, with %d sources and every approval taken over',
  (sources) => {
    const rollout = worstRollout(10_000);
    const { plan } = rollout;
    const revisions = many(sources, (i) => hex(i, 64));
    for (const wave of plan.waves) wave.approval = true;
    for (const member of plan.members.slice(0, 200)) {
      const long = `${member.wave}`.padEnd(253, 'a');
      Object.assign(member, { name: long, project: long, pins: many(sources, (i) => i), deployed: { revisions } });
    }
    rollout.progress = rollout.progress.map((own) => ({ ...own, state: 'failed', synced: true, approved: true }));
    const { record, object } = store(rollout);
    const approvals = many(20, (i) => ({
      by: `${i}${'語'.repeat(253)}`,
      at: '2026-01-01T00:00:00Z',
      rollout: rollout.name,
    }));
    const before = {
      metadata: { name: 'before' },
      status: { ...object.status, summary: many(200, () => ({ approvals })) },
    };

    const summary = summaryOf(rollout, [before]);
    expect(summary.at(-1).approvals).not.toBeUndefined();
    expect(summary.some(({ syncs }) => syncs)).toBe(sources < 400);
    expect(size(rolloutObjectOf(record, laneRef(SCOPE.name), ownedBy(SCOPE), summary))).toBeLessThan(LIMIT);
  },
);

const packed = (bytes) => deflateRawSync(Buffer.from(bytes)).toString('base64');
const PROGRESS = [
  { ...UNTOUCHED, state: 'passed', synced: true, applied: true, approved: true, differed: true, stopwatch: 258 },
  { ...UNTOUCHED, state: 'skipped', touched: true, mustSync: true, diverged: true, presumed: true, stopwatch: -2 },
];
const STOPWATCHES = [0, 0, 1, 2, 255, 255, 255, 254];

test('the packed progress has the documented layout', () => {
  expect(unpackProgress(packed([3, 7, 0b11001001, 0b100110, 0, 1, 0, 0, ...STOPWATCHES]))).toEqual(PROGRESS);
  expect(unpackProgress(packProgress(PROGRESS))).toEqual(PROGRESS);
});

test('the progress of format 1 is read whole', () => {
  const { object } = store(worstRollout(2));
  const members = packed([3, 0x80 + 7, 0b11001001, 0b100110, ...STOPWATCHES]);
  const { rollout } = laneStatusFrom([{ ...object, status: { ...object.status, members } }]);
  expect(unpackProgress(rollout.status.members)).toEqual(PROGRESS);
});

test('each state has its documented number', () => {
  const bytes = Buffer.alloc(8 * STATES.length);
  bytes.set([...STATES.keys()]);
  expect(unpackProgress(packed(bytes)).map(({ state }) => state)).toEqual(STATES);
});

test.each([
  ['state', [11, 0, 0, 0, 0, 0, 0, 0]],
  ['flag', [0, 0, 0, 1, 0, 0, 0, 0]],
])('a %s that this version does not know is refused, not dropped', (_, bytes) => {
  expect(() => unpackProgress(packed(bytes))).toThrow('does not know');
});

test('a fingerprint is the SHA-256 of the value in a list, with sorted keys', () => {
  expect(fingerprint({ b: 1, a: [2] })).toBe(hex('[{"a":[2],"b":1}]', 16));
});

test('a damaged plan, or progress that belongs to another, is refused', () => {
  const { record, chunks } = store(worstRollout(3));
  const { part } = chunks[0].data;
  expect(() => decodePlan([{ data: { part: part.slice(0, -12) } }])).toThrow();
  expect(() => decodeRollout(record, worstRollout(4).plan)).toThrow('does not match its plan');
});

test('a plan with a field of the wrong kind is refused by name', () => {
  const rollout = worstRollout(2);
  rollout.plan.members[1].prune = 'yes';
  expect(() => decodePlan(store(rollout).chunks)).toThrow('members[1].prune is wrong');
});
