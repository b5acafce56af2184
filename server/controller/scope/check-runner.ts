import type { Endpoints } from '../../endpoints/endpoints';
import type { Answer, Asked, CheckRequest } from '../../engine/model/check-request';
import type { Clock } from '../../runtime/clock';

/** Asks one scope's checks beside its loop, so that a slow endpoint holds up neither a step nor a person's command. */
export class CheckRunner {
  asked = new Map<string, Asked>();

  constructor(
    /** Those that the rollout of this name may use. */
    private readonly endpointsOf: (rollout: string) => Endpoints | undefined,
    private readonly clock: Clock,
  ) {}

  ask(checkRequests: ReadonlyMap<string, CheckRequest>, onAnswer: () => void): void {
    for (const [key, request] of checkRequests) {
      const asked: Asked = { askedAt: this.clock.now() };
      this.asked.set(key, asked);
      void this.answerTo(request).then((answer) => {
        asked.answer = answer;
        onAnswer();
      });
    }
  }

  /** Answers that are still to come are dropped. */
  forget(): void {
    this.asked = new Map();
  }

  /** Drops the questions of all other rollouts. A key begins with the UID of its own. */
  keepFor(rollouts: readonly string[]): void {
    this.asked = new Map([...this.asked].filter(([key]) => rollouts.some((uid) => key.startsWith(uid))));
  }

  /** A frozen plan can name an endpoint that the operator has since removed, or taken from its project. */
  private async answerTo(request: CheckRequest): Promise<Answer> {
    const endpoints = this.endpointsOf(request.rollout);
    if (endpoints?.names.has(request.check.endpoint)) return endpoints.ask(request);
    return {
      outcome: 'error',
      text: "The backend's configuration has no endpoint of this name for the set's projects.",
    };
  }
}
