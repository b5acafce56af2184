import type { CommandAnswer } from '../contract/answers';
import type { Command } from '../contract/commands';
import type { HistoryView } from '../contract/history';
import type { Draft, PreviewView } from '../contract/preview';
import type { ListQuery, SetList } from '../contract/set-list';
import type { SetView } from '../contract/set-view';
import { isInvokeDenied, versionIfTooOld } from './argo';
import { callBackend, type Call, type Reading } from './backend';
import { sendUntil, type Send } from './http';
import type { Target } from './target';
import { isAboutWitness, Trouble, troubleOf } from './trouble';
import { anyWitnesses, witnessesFor, type Candidate } from './witnesses';

/** What has not changed since the last reading is the same object. */
export type Read<Value> = (signal: AbortSignal) => Promise<Value>;

/** All that can be asked about one set. A failure is a `Trouble`. */
export interface Client {
  view: Read<SetView>;
  history: Read<HistoryView>;
  /** The same two for one lane. */
  inLane: (lane: string) => Pick<Client, 'view' | 'history'>;
  preview: (draft: Draft, signal: AbortSignal) => Promise<PreviewView>;
  /** It takes no signal: closing the tab must not take back what was confirmed. */
  act: (command: Command) => Promise<CommandAnswer>;
  /** For any other route. */
  call: <Value>(call: Call<Value>, signal: AbortSignal) => Promise<Value>;
}

type Ask = <Value>(call: Call<Value>, signal?: AbortSignal) => Promise<Reading<Value>>;

/** The command line uses it too, with a `sender` of its own. */
export function createClient(target: () => Target, sender = sendUntil): Client {
  const ask = asker(
    () => [target().namespace, target().name],
    (send) => witnessesFor(send, target()),
    sender,
  );
  const inLane = (lane?: string): Pick<Client, 'view' | 'history'> => ({
    view: reader<SetView>(ask, { path: [], expects: 'waves', lane, takesDifference: true }),
    history: reader<HistoryView>(ask, { path: ['history'], expects: 'rollouts', lane }),
  });

  return {
    ...inLane(),
    inLane,
    preview: async (body, signal) =>
      (await ask<PreviewView>({ path: ['preview'], expects: 'waves', body }, signal)).value,
    act: async (body) => (await ask<CommandAnswer>({ path: ['actions'], expects: 'changed', body })).value,
    call: async (call, signal) => (await ask(call, signal)).value,
  };
}

/** Returns the function that gives a reader for each query of the list of sets. */
export function createLister(sender = sendUntil): (query: ListQuery) => Read<SetList> {
  const ask = asker(() => [], anyWitnesses, sender);
  return (given) => {
    const entries = Object.entries<string | number | undefined>(given);
    const query = Object.fromEntries(entries.flatMap(([name, value]) => (value ? [[name, String(value)]] : [])));
    return reader<SetList>(ask, { path: [], query, expects: 'sets' });
  };
}

function reader<Value>(ask: Ask, call: Call<Value>): Read<Value> {
  let known: Reading<Value> | undefined;
  return async (signal) => (known = await ask({ ...call, known }, signal)).value;
}

/** It names one Application to the proxy until that is refused, and then looks for another. */
function asker(
  set: () => string[],
  witnesses: (send: Send) => AsyncGenerator<Candidate>,
  sender: typeof sendUntil,
): Ask {
  let accepted: Candidate | undefined;

  async function* candidates(send: Send): AsyncGenerator<Candidate> {
    if (accepted) yield accepted;
    yield* witnesses(send);
  }

  return async (call, signal) => {
    const send = sender(signal);
    let refusal: Trouble | undefined;
    for await (const witness of candidates(send)) {
      try {
        accepted = witness;
        return await callBackend(send, set(), witness, call);
      } catch (error) {
        const trouble = await diagnose(send, troubleOf(error));
        // A request that is refused for its witness has done nothing, so even an action can be sent again.
        if (!isAboutWitness(trouble)) throw trouble;
        accepted = undefined;
        if (!witness.isStranger) refusal = trouble;
        // The backend's verdict on the user would be the same with any other stranger.
        else if (trouble.kind === 'not-served') throw witness.lack ?? refusal ?? trouble;
      }
    }
    throw refusal ?? new Trouble('no-readable-application');
  };
}

/** Two refusals have causes that only Argo CD's own API can tell apart. */
async function diagnose(send: Send, trouble: Trouble): Promise<Trouble> {
  if (trouble.kind === 'application-refused' && (await isInvokeDenied(send))) return new Trouble('no-invoke');
  const version = trouble.kind === 'identity-refused' && (await versionIfTooOld(send));
  return version ? new Trouble('too-old', `This is Argo CD ${version}.`) : trouble;
}
