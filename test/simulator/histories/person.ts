import type { Command } from '../../../server/contract/commands';
import { CommandRefused } from '../../../server/engine/commands/refusal';
import { ClusterError } from '../../../server/kube/cluster';
import type { SimulatedWorld } from '../../support/simulated/world';

/** Gives commands at any moment, whether they apply or not, and takes holds and pauses back in the end. */
export class Person {
  private undoings: { at: number; command: Command }[] = [];
  /** They have kept a change from a member, or chosen an old one, and nothing mends that by itself. */
  owesStart = false;

  constructor(private readonly world: SimulatedWorld) {}

  async approve() {
    const { rollout, waves, resolution } = (await this.world.view()) ?? {};
    if (resolution?.accept) return void (await this.ask({ ...resolution, rollout: rollout.name } as Command));
    const wave = waves?.find(
      ({ approval, state }) => approval !== 'none' && !['passed', 'missed', 'empty'].includes(state),
    );
    if (rollout && wave) await this.ask({ action: 'approve', rollout: rollout.name, wave: wave.weight });
  }

  /** Acts on any one of the rollouts that are in flight. */
  async choose(action: 'approve' | 'reject' | 'abort' | 'rollback', place: number, resumeAfter: number) {
    const { inFlight = [] } = (await this.world.view()) ?? {};
    const chosen = inFlight[place % inFlight.length];
    if (!chosen) return;
    const { name: rollout, wave, resolution } = chosen;
    if (action === 'approve') return void (await this.ask({ action, rollout, wave, accept: resolution?.accept }));
    this.owesStart = true;
    if (action !== 'reject') this.undoLater({ action: 'resume' }, resumeAfter);
    await this.ask({ action, rollout, comment: 'not this one' });
  }

  /** Approves the oldest that asks for it beside the latest. False if none does. */
  private async approveOlder(): Promise<boolean> {
    const { inFlight = [], rollout } = (await this.world.view()) ?? {};
    const older = inFlight.find(({ name, resolution }) => name !== rollout.name && resolution?.action === 'approve');
    if (older) await this.ask({ ...older.resolution, rollout: older.name } as Command);
    return older !== undefined;
  }

  async start(terms: Omit<Extract<Command, { action: 'start' }>, 'action'>) {
    this.owesStart ||= terms.revision !== undefined;
    await this.ask({ action: 'start', ...terms });
  }

  /** Gives the approval or the start that the view asks for. False if it asks for neither. */
  async oblige(): Promise<boolean> {
    const { rollout, resolution, newerChange, paused } = (await this.world.view()) ?? {};
    if (resolution?.action === 'approve') await this.approve();
    else if (newerChange && !paused && (!rollout || rollout.endedAt)) await this.start({});
    else return this.approveOlder();
    return true;
  }

  async retry() {
    await this.ask({ action: 'retry', rollout: await this.latest() });
  }

  async skip(application: string) {
    this.owesStart = true;
    await this.ask({ action: 'skip', rollout: await this.latest(), application });
  }

  async hold(application: string, seconds: number) {
    this.undoLater({ action: 'release', application }, seconds);
    await this.ask({ action: 'hold', application });
  }

  async halt(action: 'pause' | 'abort', seconds: number) {
    this.owesStart ||= action === 'abort';
    this.undoLater({ action: 'resume' }, seconds);
    await this.ask({ action, rollout: await this.latest() });
  }

  async promote(wave: number, pin: { revision: string } | false, seconds: number) {
    this.owesStart = true;
    if (pin) this.undoLater({ action: 'release', wave }, seconds);
    await this.ask({ action: 'promote', wave, comment: 'incident', ...(pin || { rollout: await this.latest() }) });
  }

  async pauseWave(wave: number, seconds: number) {
    this.undoLater({ action: 'resume', wave }, seconds);
    await this.ask({ action: 'pause', wave });
  }

  /** `next` follows a moment later, while the rollback is open or just after it. */
  async rollBack(resumeAfter: number, next: 'pause' | 'skip' | 'retry' | undefined, application: string) {
    this.owesStart = true;
    this.undoLater({ action: 'resume' }, resumeAfter);
    await this.ask({ action: 'rollback', rollout: await this.latest() });
    if (next) await this.world.wait(0.3);
    if (next === 'pause') await this.halt('pause', 5);
    if (next === 'skip') await this.skip(application);
    if (next === 'retry') await this.retry();
  }

  /** Takes back what is due by `time`. What gets no answer is tried again the next time. */
  async undo(time: number) {
    for (const undoing of this.undoings.filter(({ at }) => at <= time)) {
      if (await this.ask(undoing.command)) this.undoings = this.undoings.filter((other) => other !== undoing);
    }
  }

  /** Does what the view asks of a person. False if it asks nothing. */
  async attend(): Promise<boolean> {
    await this.world.startBackend();
    await this.undo(Infinity);
    const { reason, newerChange, rollout, resolution, paused, offers } = await this.world.view();
    // A backend that has just come up has not read its records yet.
    if (reason.code === 'Starting') return true;
    const isOpen = rollout && !rollout.endedAt;
    // A rival may open a rollout before it has seen the pause that ends a rollback.
    const isMoving = isOpen && rollout.phase !== 'Paused';
    if (resolution?.action === 'approve') await this.ask({ ...resolution, rollout: rollout.name } as Command);
    else if (rollout?.reason.code === 'SyncedByOthers' && isOpen)
      await this.world.act(offers.includes('retry') ? { action: 'retry', rollout: rollout.name } : { action: 'start' });
    // No commit and no start ends a promotion or a rollback.
    else if (reason.code === 'SlotTaken' && (rollout.promotes ?? rollout.undoes) !== undefined)
      await this.halt('abort', 0);
    else if (
      paused &&
      ((!isMoving && (await this.hasRolledBack())) || this.world.stage.checker.history.losses.length > 0)
    ) {
      this.owesStart = true;
      await this.world.act({ action: 'resume' });
    } else if (
      reason.code === 'SlotTaken' ||
      (reason.code === 'NothingProved' && newerChange) ||
      (!isOpen && (newerChange || this.owesStart))
    ) {
      // A rollback or a promotion that was queued may open between the look and the start.
      this.owesStart = await this.world.act({ action: 'start' }).then(
        () => false,
        (error) => (/is rolling back|is a promotion/.test(error.message) ? true : Promise.reject(error)),
      );
    } else return this.approveOlder();
    return true;
  }

  private async hasRolledBack() {
    return (await this.world.rollouts()).some(({ status }) => status.request?.undo);
  }

  private undoLater(command: Command, seconds: number) {
    this.undoings.push({ at: this.world.now() + seconds * 1000, command });
  }

  private async latest() {
    return (await this.world.view())?.rollout?.name ?? 'none';
  }

  /** Whether an answer came that a repeat would not change, be it a refusal. */
  private async ask(command: Command): Promise<boolean> {
    try {
      await this.world.act(command);
      return true;
    } catch (error) {
      // It went to a lane that an edit of the set had just done away with.
      if (error instanceof CommandRefused) return !/or its lane, is gone/.test(error.message);
      if (
        error instanceof ClusterError ||
        /did not answer|watch of the cluster|others keep writing/.test(error.message)
      )
        return false;
      throw error;
    }
  }
}
