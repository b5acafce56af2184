import type { Clock } from '../../server/runtime/clock';
import type { Call, EndpointName, FleetFact, Reply, World } from './world';

export type CallLog = ReturnType<typeof createCallLog>;

export type Question = Omit<Call, 'reply' | 'askedAt'>;

/** The endpoints as a scenario sees them: how they answer, and what has reached them. */
export function createCallLog(clock: Clock, tell: (fact: FleetFact) => void = () => undefined) {
  const replies = new Map<EndpointName, Parameters<World['answer']>[1]>();
  const calls: Call[] = [];

  return {
    answer: ((endpoint, reply) => void replies.set(endpoint, reply)) as World['answer'],
    calls: (endpoint: EndpointName) => calls.filter((call) => call.endpoint === endpoint).map((call) => ({ ...call })),

    /** Records a request. `finish` records its answer, once the reply's delay is over. */
    receive(question: Question) {
      const asked = { ...question, askedAt: clock.now() };
      const given = replies.get(question.endpoint) ?? {};
      const reply: Reply = {
        status: 200,
        value: 0,
        delay: 0,
        ...(typeof given === 'function' ? given(asked) : given),
      };
      const call: Call = { ...asked, reply };
      calls.push(call);
      tell({ type: 'called', call: { ...call } });
      const finish = (outcome?: Call['outcome']) => {
        Object.assign(call, { answeredAt: clock.now(), outcome });
        tell({ type: 'answered', call: { ...call } });
      };
      return { reply, finish };
    },
  };
}

/** What a webhook's status means. */
export function webhookOutcome(status: number): Call['outcome'] {
  if (status === 202) return 'pending';
  if (status === 0 || status === 429 || status >= 500) return 'error';
  return status < 300 ? 'pass' : 'fail';
}
