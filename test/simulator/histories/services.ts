import type { SimulatedWorld } from '../../support/simulated/world';
import type { EndpointName } from '../../support/world';
import { CHECKED, replyOf } from './features';
import type { ReplyKind } from './steps';

/** The services behind a history's checks. Each goes round the drawn replies and a pass, unless it is stuck on one. */
export class Services {
  private readonly stuck = new Map<EndpointName, ReplyKind>();
  private round: ReplyKind[];

  constructor(world: SimulatedWorld, replies: ReplyKind[] = []) {
    this.round = [...replies, 'pass'];
    for (const endpoint of CHECKED) {
      let turn = 0;
      world.answer(endpoint, () =>
        replyOf(this.stuck.get(endpoint) ?? this.round[turn++ % this.round.length], endpoint),
      );
    }
  }

  /** Returns the function that frees it. */
  stick(endpoint: EndpointName, reply: ReplyKind): () => void {
    this.stuck.set(endpoint, reply);
    return () => void this.stuck.delete(endpoint);
  }

  mend() {
    this.round = ['pass'];
  }
}
