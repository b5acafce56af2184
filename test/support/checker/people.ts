import type { Command } from '../../../server/contract/commands';
import { isSame } from '../../../server/demo/memory/json';
import type { TimedFact } from './facts';
import type { RolloutHistory } from './history';
import { seatOf } from './records';
import { Timeline } from './timeline';

/** What people have asked for, as they saw it themselves. A command without an answer may have taken effect. */
export class People {
  readonly asked: Command[] = [];
  readonly log: { command: Command; at: number }[] = [];
  readonly acknowledged: { command: Command; at: number; changed?: boolean }[] = [];
  /** When the set and then its WaveScope were last deleted, which is the way to end all its stops. */
  startedAfreshAt = -Infinity;
  private readonly holds = new Map<string, Timeline<'no' | 'maybe' | 'yes'>>();

  constructor(private readonly rollouts: Map<string, RolloutHistory>) {}

  record({ type, command, at, changed }: TimedFact & { type: 'asked' | 'acknowledged' }) {
    if (type === 'asked') this.log.push({ command, at });
    if (type === 'asked') this.asked.push(command);
    else this.acknowledged.push({ command, at, changed });
    if ((command.action !== 'hold' && command.action !== 'release') || !command.application) return;
    const hold = this.holdOn(command.application);
    const wanted = command.action === 'hold' ? 'yes' : 'no';
    hold.set(at, type === 'acknowledged' || hold.present === wanted ? wanted : 'maybe');
  }

  startAfresh(at: number) {
    this.startedAfreshAt = at;
    for (const hold of this.holds.values()) if (hold.present === 'yes') hold.set(at, 'maybe');
  }

  mayHaveHeld(name: string, rollout: RolloutHistory): boolean {
    return (
      this.holds.has(name) &&
      this.holdOn(name)
        .during(rollout.created.horizon.read)
        .some((held) => held !== 'no')
    );
  }

  hasHeldSince(name: string, time: number): boolean {
    return (
      this.holds.has(name) &&
      this.holdOn(name)
        .during(time)
        .every((held) => held === 'yes')
    );
  }

  /** A skip holds in the rollout that it names or opens, and in later ones at the same pins and spec or with the same to undo. */
  mayHaveSkipped(name: string, rollout: RolloutHistory): boolean {
    const skips = this.asked.filter((command) => command.action === 'skip' && command.application === name);
    if (skips.length === 0) return false;
    if (rollout.undone) {
      const attempts = [rollout, ...this.rollouts.values()].filter(
        ({ undone }) => undone?.created === rollout.undone.created,
      );
      return attempts.some(({ object }) => skips.some((skip) => skip.rollout === object.metadata.name));
    }
    return this.sameOffers(name, rollout).some((other) => {
      const { metadata, status } = other.object;
      const wasOpenedWithout = status.request?.skip?.some(({ uid }) => uid === offerOf(other, name).uid);
      return wasOpenedWithout || skips.some((skip) => skip.rollout === metadata.name);
    });
  }

  hadSkippedBy(name: string, { object, created }: RolloutHistory, time: number): boolean {
    return this.acknowledged.some(
      ({ command, at }) =>
        at >= created.at &&
        at < time &&
        command.action === 'skip' &&
        command.application === name &&
        command.rollout === object.metadata.name,
    );
  }

  /** An approval covers its wave's members at their pins and specs, for as long as they stay in that wave. */
  mayHaveApproved(name: string, rollout: RolloutHistory): boolean {
    const { weight } = seatOf(rollout, name) ?? {};
    return this.sameOffers(name, rollout)
      .filter((other) => seatOf(other, name).weight === weight)
      .some(({ object }) =>
        this.asked.some(
          (command) =>
            command.action === 'approve' && command.rollout === object.metadata.name && command.wave === weight,
        ),
      );
  }

  private sameOffers(name: string, rollout: RolloutHistory): RolloutHistory[] {
    const offer = offerOf(rollout, name);
    const others = [...this.rollouts.values()].filter(({ turn }) => turn < rollout.turn);
    return offer ? [rollout, ...others.filter((other) => isSame(offerOf(other, name), offer))] : [];
  }

  private holdOn(name: string) {
    if (!this.holds.has(name)) this.holds.set(name, new Timeline('no'));
    return this.holds.get(name);
  }
}

export function offerOf(rollout: RolloutHistory, name: string) {
  const seat = !rollout.undone && seatOf(rollout, name);
  return seat ? { uid: seat.uid, spec: seat.spec, pins: seat.pins } : undefined;
}
