import { needsPerson } from '../../api/view/listed-set';
import { createLister } from '../../client/client';
import { overviewLink } from '../../client/links';
import { keyOf } from '../../client/target';
import type { ListedSet, ListedState, ListQuery, SetList } from '../../contract/set-list';
import { laneTitle } from '../lane-name';
import { table, Terminal, type Line } from '../terminal';
import { greet } from './connect';
import { failure, faultIn, faultOf } from './fault';
import type { Flags, Services } from './invocation';
import { resolveSettings, type Settings } from './settings';
import type { ConnectionFlags } from './sources';
import { openTransport } from './transport';
import { coloured, heading, pinsOf } from './words';

export interface ListFlags extends ConnectionFlags, Pick<Flags, 'output'> {
  needsPerson?: boolean;
  search?: string;
}

interface LinkedList extends SetList {
  sets: (ListedSet & { url: string })[];
}

export async function runList(flags: ListFlags, { env, stdout }: Services): Promise<void> {
  const out = new Terminal(stdout, env);
  const isJson = flags.output === 'json';
  try {
    const settings = await resolveSettings(flags, env);
    const list = await listSets(settings, {
      search: flags.search,
      needsPerson: flags.needsPerson ? 'true' : undefined,
    });
    const sets = list.sets.map((set) => ({ ...set, url: new URL(overviewLink(set), settings.base).href }));
    if (isJson) out.printJson({ ...list, sets });
    else out.print(listText({ ...list, sets }));
  } catch (error) {
    throw failure(faultIn(error), isJson ? out : undefined);
  }
}

async function listSets(settings: Settings, query: ListQuery): Promise<SetList> {
  const transport = openTransport(settings);
  try {
    await greet(transport.send, settings);
    return await createLister(() => transport.send)(query)(new AbortController().signal);
  } catch (error) {
    throw faultOf(error);
  } finally {
    transport.close();
  }
}

function listText({ sets, matching, total, needPerson, unread }: LinkedList): Line[] {
  if (total === 0) return [['There is no managed ApplicationSet that you may see.']];
  const rows = sets.flatMap((set) => [
    rowOf(keyOf(set), set, set),
    ...set.others.map((other) => rowOf('', other, set)),
    ...(set.omitted > 0 ? [['', '', '', '', `and ${set.omitted} more, which status lists`]] : []),
    ...(needsPerson(set) ? [['', '', '', '', { text: set.url, colour: 'dim' as const }]] : []),
  ]);
  const counts = [
    matching < total && `${matching} shown.`,
    `${needPerson} of ${total} set${total === 1 ? '' : 's'} need${needPerson === 1 ? 's' : ''} a person.`,
    unread > 0 && `The backend has yet to read ${unread}, so ask again.`,
  ];
  return [
    ...(rows.length > 0 ? [...table([heading('SET', 'PHASE', 'ROLLOUT', 'REVISIONS', 'REASON'), ...rows]), []] : []),
    [counts.filter(Boolean).join(' ')],
  ];
}

function rowOf(name: string, state: ListedState, { group, paused }: ListedSet): Line {
  const { lane, phase, rollout, reason, behind } = state;
  const remarks = [name && paused && phase !== 'Paused' && 'paused', behind && `${behind} behind`];
  return [
    name && group ? `${name} (group ${group})` : name,
    coloured(
      phase,
      remarks.flatMap((remark) => remark || []),
    ),
    rollout?.name ?? '-',
    (rollout && pinsOf(rollout)) || '-',
    `${lane === undefined ? '' : `Lane ${laneTitle(lane)}: `}${reason.message}`,
  ];
}
