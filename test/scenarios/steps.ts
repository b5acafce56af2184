import { readOperationId } from '../../server/argocd/application/operation-id';
import type { Command } from '../../server/contract/commands';
import type { ApplicationView } from '../../server/contract/set-view';
import type { Content } from '../../server/demo/content';
import { hasEnded } from '../../server/engine/model/rollout';
import type { EndpointName, Fleet, Labels, Live, SeenOperation, World } from '../support/world';

export const TWO_WAVES = [['dev'], ['prod']];
export const THREE_WAVES = [['dev'], ['stage'], ['prod']];

/** For a member that is meant to run out of time. It leaves a busy machine room for the steps that must not. */
export const SHORT_TIMEOUT = '12s';

/** The same world, in which views, commands and rollouts are those of one lane. */
export function inLane<W extends World>(world: W, lane: string): W {
  return {
    ...world,
    view: () => world.view(lane),
    act: (command) => world.act({ ...command, lane }),
    rollouts: async (scope) => (await world.rollouts(scope)).filter(({ spec }) => (spec.lane ?? '') === lane),
  };
}

/** The same content for every Application. */
export function everywhere(waves: string[][], content: Content): Record<string, Content> {
  return Object.fromEntries(waves.flat().map((application) => [application, content]));
}

/** Applications that each have a cluster of their own name, with these labels. */
export function onClusters(labels: Record<string, Labels>): Fleet['clusters'] {
  return Object.fromEntries(Object.entries(labels).map(([name, own]) => [name, { labels: own }]));
}

/** Commits, and has Argo CD look. */
export async function push(world: World, changes: Record<string, Content | null>): Promise<string> {
  const commit = await world.commit(changes);
  await world.poll();
  return commit;
}

export async function pushUnrelated(world: World): Promise<string> {
  const commit = await world.commitUnrelated();
  await world.poll();
  return commit;
}

/** Gives the backend time to do what it must not. Virtual time is free, so the simulator gets far more. */
export function linger(world: World): Promise<void> {
  return world.wait(world.backend === 'simulator' ? 200 : 1.5);
}

export async function restartBackend(world: World): Promise<void> {
  await world.stopBackend();
  await world.startBackend();
}

export function untilRuns(world: World, application: string, wanted: Partial<Live>): Promise<void> {
  return world.until(`${application} runs ${JSON.stringify(wanted)}`, async () => {
    const live = await world.live(application);
    return Object.entries(wanted).every(([field, value]) => live[field] === value);
  });
}

export function untilGenerated(world: World, waves: string[][]): Promise<void> {
  return world.until('the Applications exist', async () =>
    (await Promise.all(waves.flat().map((name) => world.application(name)))).every(Boolean),
  );
}

export function untilOperationEnds(world: World, application: string): Promise<void> {
  return world.until(`the operation on ${application} has ended`, async () => {
    const { operation, status } = await world.application(application);
    return !operation && status?.operationState?.finishedAt;
  });
}

export function untilViewIs(world: World, phase: string): Promise<void> {
  return world.until(`the view says ${phase}`, async () => (await world.view())?.phase === phase);
}

export function untilReasonIs(world: World, code: string): Promise<void> {
  return world.until(`the view gives the reason ${code}`, async () => (await world.view())?.reason.code === code);
}

/** Waits until an endpoint has had this many requests. */
export function untilCalled(world: World, endpoint: EndpointName, times = 1): Promise<void> {
  return world.until(`${endpoint} has had ${times} requests`, () => world.calls(endpoint).length >= times);
}

/** The names in each wave of the view. */
export async function wavesShown(world: World): Promise<string[][]> {
  return (await world.view()).waves.map(({ applications }) => applications.map(({ name }) => name));
}

export async function shown(world: World, application: string): Promise<ApplicationView | undefined> {
  return (await world.view())?.waves.flatMap((wave) => wave.applications).find(({ name }) => name === application);
}

export function untilShown(world: World, application: string, wanted: Partial<ApplicationView>): Promise<void> {
  return world.until(`the view has ${application} as ${JSON.stringify(wanted)}`, async () => {
    const view = await shown(world, application);
    return Object.entries(wanted).every(([field, value]) => view?.[field] === value);
  });
}

/** The version that each Application runs, in wave order. */
export function versions(world: World, waves: string[][]): Promise<(string | undefined)[]> {
  return Promise.all(waves.flat().map(async (application) => (await world.live(application)).version));
}

/** When each of these syncs was requested, every earlier wave was healthy on the change. */
export function expectInOrder(syncs: SeenOperation[], waves: string[][], change: Partial<Live>): void {
  expect(syncs).not.toEqual([]);
  for (const { application, running } of syncs) {
    const wave = waves.findIndex((members) => members.includes(application));
    const earlier = Object.fromEntries(
      waves.slice(0, wave).flatMap((members) => members.map((name) => [name, { ...change, health: 'Healthy' }])),
    );
    expect({ application, running }).toMatchObject({ application, running: earlier });
  }
}

/** Undefined for an operation that is not ours. */
export function purposeOf({ request }: SeenOperation): string | undefined {
  return readOperationId(request)?.purpose;
}

/** What has happened since `follow` was called. */
export type Since = Awaited<ReturnType<typeof follow>>;

export async function follow(world: World, scope?: string) {
  const operationsBefore = world.operations().length;
  const earlier = await world.rollouts(scope);
  const lastNumber = earlier.at(-1)?.spec.number ?? 0;

  const operations = () => world.operations().slice(operationsBefore);
  const syncs = () =>
    operations().filter((operation) => operation.ours && !operation.dryRun && purposeOf(operation) !== 'probe');
  const rollouts = async () => (await world.rollouts(scope)).filter(({ spec }) => spec.number > lastNumber);

  /** Waits for the first rollout, or the nth, to end in this phase, and returns its status. */
  async function ends(phase: string, nth = 1) {
    const status = async () => (await rollouts())[nth - 1]?.status;
    await world.until(`rollout ${nth} has ended`, async () => {
      const present = await status();
      return present && hasEnded(present);
    });
    const ended = await status();
    if (ended.phase !== phase) throw new Error(`Rollout ${nth} is ${ended.phase}, not ${phase}: ${ended.message}`);
    return ended;
  }

  return {
    operations,
    /** Our operations, less the probes, which apply nothing. */
    syncs,
    /** The Applications that we synced, in order. */
    synced: () => syncs().map(({ application }) => application),
    /** The same, each with the revisions that it was sent. */
    sent: () => syncs().map(({ application, revisions }) => [application, ...revisions]),
    /** The revisions that one of them was sent, in order. */
    sentTo: (name: string) => syncs().flatMap(({ application, revisions }) => (application === name ? revisions : [])),
    /** The notifications that an endpoint has had. The end of an earlier rollout may be told late, and is left out. */
    told: (endpoint: EndpointName) =>
      world
        .calls(endpoint)
        .map(({ notification }) => notification)
        .filter(({ rollout }) => !earlier.some(({ metadata }) => metadata.name === rollout)),
    phases: async () => (await rollouts()).map(({ status }) => status.phase),
    ends,
    /** Waits for the first rollout, or the nth, to be in this open phase, and returns its status. */
    async reaches(phase: string, nth = 1) {
      let status;
      await world.until(`rollout ${nth} is ${phase}`, async () => {
        status = (await rollouts())[nth - 1]?.status;
        return status?.phase === phase;
      });
      return status;
    },
  };
}

/** Rolls a new fleet out, by default at `v1`, and follows what happens next. */
export async function install(
  world: World,
  fleet: Fleet,
  contents = everywhere(fleet.waves, { version: 'v1' }),
): Promise<Since & { r1: string }> {
  const r1 = await world.commit(contents);
  const installation = await follow(world);
  await world.apply(fleet);
  await installation.ends('Succeeded');
  return { ...(await follow(world)), r1 };
}

/** Like `install`, but whatever comes next has little time. */
export async function installWithShortTimeout(world: World, fleet: Fleet): Promise<Since & { r1: string }> {
  const since = await install(world, fleet);
  await world.apply({ ...fleet, policy: { ...fleet.policy, timeout: SHORT_TIMEOUT } });
  return since;
}

/** Pushes a change, and returns once the rollout is stuck on `application`, which runs it, until `world.release`. */
export async function pushAndHoldAt(world: World, application: string, changes: Record<string, Content>) {
  await world.hold(application);
  const commit = await push(world, changes);
  await untilRuns(world, application, { version: changes[application].version });
  return commit;
}

/** Like `install`, for a fleet whose rules or settings would hold up its first rollout. */
export async function installThen(
  world: World,
  fleet: Fleet,
  contents?: Record<string, Content>,
): Promise<Since & { r1: string }> {
  const plain = { rules: undefined, settings: undefined, policy: undefined, annotations: undefined };
  const since = await install(world, { ...fleet, ...plain }, contents);
  const before = JSON.stringify((await world.view()).annotations);
  await world.apply(fleet);
  await world.until('the backend has the new annotations', async () => {
    const view = await world.view();
    return view && JSON.stringify(view.annotations) !== before;
  });
  return since;
}

export async function actOnLatest(world: World, command: Record<string, unknown>) {
  const rollout = (await world.rollouts()).at(-1).metadata.name;
  return world.act({ ...command, rollout } as Command);
}

/** Approves the wave that waits, or will. */
export async function approve(world: World): Promise<void> {
  await actOnLatest(world, await untilResolvedBy(world, 'approve'));
}

/** Waits for this objection, sees that the rollout stays at it, and gives the approval that names it. */
export async function accept(world: World, code: string): Promise<void> {
  await untilReasonIs(world, code);
  const syncs = world.operations().length;
  await linger(world);
  expect(world.operations()).toHaveLength(syncs);
  await approve(world);
}

/** Waits until the view asks a person for this action, and returns what it asks. */
export async function untilResolvedBy(world: World, action: string) {
  let resolution;
  await world.until(`the view asks for ${action}`, async () => {
    resolution = (await world.view())?.resolution;
    return resolution?.action === action;
  });
  return resolution;
}
