import { z, type ZodType } from 'zod';
import { commandAnswer, historyAnswer } from '../../server/contract/answers';
import type { Command, CommandResult } from '../../server/contract/commands';
import { setView } from '../../server/contract/set-view';
import { eventually } from './eventually';

export interface Answer {
  status: number;
  text: string;
}

/** Sends a request to a route under one set, on behalf of one Application. */
export type Ask = (application: string, route: string, body?: object) => Promise<Answer>;

/**
 * The API's routes as a `World` offers them. `witnesses` are the Applications to name, and none while it is down. Only
 * while `isCurrent` must the answers have today's shape.
 */
export function backendClient(ask: Ask, witnesses: () => string[] | Promise<string[]>, isCurrent = () => true) {
  let lastRefusal = '';

  /** Undefined if the request got to the set through no Application. */
  async function send(route: string, body?: object): Promise<Answer | undefined> {
    for (const application of await witnesses()) {
      const answer = await ask(application, route, body);
      if (!isTurnedAway(answer)) return answer;
      lastRefusal = `${answer.status} ${answer.text}`;
    }
  }

  const read = <T>(route: string, schema: ZodType<T>) =>
    send(route).then((answer) => answer && bodyOf<T>(answer, isCurrent() ? schema : z.any()));

  return {
    view: (lane?: string) => read(lane === undefined ? '' : `?lane=${encodeURIComponent(lane)}`, setView),
    history: () => read('/history', historyAnswer),
    async act(command: Command): Promise<CommandResult> {
      const answer = await eventually('a command to get to the set', () => send('/actions', command)).catch((error) => {
        throw new Error(`${error.message} Last refusal: ${lastRefusal || 'none'}`);
      });
      const { changed, rollout } = bodyOf(answer, commandAnswer);
      return { changed, rollout };
    },
    lastRefusal: () => lastRefusal,
  };
}

/** The proxy, which answers in plain text, or the backend has yet to hear of an object, or a watch is down. */
function isTurnedAway({ status, text }: Answer): boolean {
  if (status === 200) return false;
  if (!text.startsWith('{')) return true;
  return ['application-refused', 'set-not-found', 'lane-not-found', 'not-ready', 'policy-unreadable'].includes(
    JSON.parse(text).code,
  );
}

/** Fails unless the answer has the shape that the OpenAPI file promises, and no other field. */
export function bodyOf<T>({ status, text }: Answer, schema: ZodType<T>): T {
  const body = JSON.parse(text);
  if (status !== 200) throw Object.assign(new Error(body.message), { code: body.code, status });
  expect(schema.parse(body)).toEqual(body);
  return body;
}
