import { whoStopped } from '../../client/stops';
import { listed as listedNames } from '../../common/text';
import { formatDuration } from '../../config/duration';
import { whoApproves } from '../../contract/approvers';
import type { ApplicationView, GroupView, SetView, WaveView } from '../../contract/set-view';
import { laneTitle } from '../lane-name';
import { table, type Line } from '../terminal';
import { focusedOn, inFlightNamed } from './focus';
import { inFlightText, othersInFlight } from './in-flight-text';
import { lanesText } from './lanes-text';
import { nextSteps } from './next-step';
import { coloured, newerFailureOf, pinsOf, shortRevision, stopsOf } from './words';

const BAR_WIDTH = 20;
const MOST_LISTED = 20;
const SET_ASIDE = ['held', 'skipped', 'deferred', 'left', 'dropped'];

export function headline({ namespace, name, group, lane, phase, paused, rollout }: SetView): Line {
  const pins = rollout && pinsOf(rollout);
  return [
    { text: `${namespace}/${name}`, colour: 'bold' },
    group ? `, in the group ${group.name}` : '',
    lane === undefined ? ': ' : `, lane ${laneTitle(lane)}: `,
    coloured(phase),
    paused && phase !== 'Paused' ? ', paused' : '',
    rollout
      ? ` (${rollout.catchesUp ? 'the catch-up ' : ''}${rollout.name}${pins ? ` at ${pins}` : ''}${rollout.phase === phase ? '' : `, ${rollout.phase}`})`
      : '',
  ];
}

function tallyOf({ applications }: WaveView): Record<'passed' | 'failed' | 'working' | 'aside' | 'all', number> {
  const count = (...states: string[]): number => applications.filter(({ state }) => states.includes(state)).length;
  const aside = count(...SET_ASIDE);
  const working = count('syncing', 'verifying');
  return { passed: count('passed'), failed: count('failed'), working, aside, all: applications.length - aside };
}

export function waveSummary(wave: WaveView): string {
  const { passed, failed, aside, all } = tallyOf(wave);
  return [
    wave.state === 'idle' || wave.state === 'empty' ? counted(all) : `${passed}/${all} passed`,
    failed > 0 && `${failed} failed`,
    aside > 0 && `${aside} set aside`,
    wave.behind > 0 && `${wave.behind} behind`,
    wave.hidden > 0 && `${wave.hidden} hidden`,
    wave.approval === 'awaited' && 'awaits approval',
    wave.approvedBy && `approved by ${wave.approvedBy}`,
    wave.bakeEndsAt && `bakes until ${wave.bakeEndsAt.slice(11, 19)} UTC`,
    ...stopsOf(wave),
    wave.rollout && `as of ${wave.rollout}`,
  ]
    .filter(Boolean)
    .join(', ');
}

/** Each part has a glyph of its own, so the bar reads without colour. It is full only when the wave is. */
export function bar(wave: WaveView): Line {
  const { passed, failed, working, all } = tallyOf(wave);
  const cells = (count: number): number => (count === 0 ? 0 : Math.max(1, Math.floor((count / all) * BAR_WIDTH)));
  const [bad, busy] = [cells(failed), cells(working)];
  const good = all === 0 && wave.state === 'passed' ? BAR_WIDTH : Math.min(cells(passed), BAR_WIDTH - bad - busy);
  return [
    { text: '█'.repeat(good), colour: 'green' },
    { text: 'x'.repeat(bad), colour: 'red' },
    { text: '▒'.repeat(busy), colour: 'blue' },
    { text: '·'.repeat(BAR_WIDTH - good - bad - busy), colour: 'dim' },
  ];
}

/** `whole` is the view of all lanes, where `given` is of one. */
export function statusText(given: SetView, everything: boolean, whole?: SetView): Line[] {
  const view = focusedOn(given);
  const only = othersInFlight(view).length === 0 ? inFlightNamed(view, view.rollout?.name) : undefined;
  const ended = given.rollout?.name === view.rollout?.name ? undefined : given.rollout;
  const listed = (applications: ApplicationView[]): Line[] => applicationRows(applications, view, everything);
  const section = (title: Line, lines: Line[]): Line[] => [[], title, ...lines];
  const others = { 'Left out': view.leftOut, 'Waiting for the next rollout': view.newcomers };
  const newer = (view.newerRevisions ?? []).map(shortRevision).join(', ');
  const waiting = (view.dependants ?? []).filter(({ isWaiting }) => isWaiting);
  const remarks = [
    view.pausedBy && whoStopped(view.pausedBy),
    ended &&
      ended.phase !== 'Succeeded' &&
      `The latest, ${ended.name}, has ended as ${ended.phase}. ${ended.reason.message}`,
    ...(only ? newerFailureOf(only) : []),
    view.newerChange && view.reason.code !== 'AwaitingStart' && `A newer change is waiting${newer && `: ${newer}`}.`,
    only?.approvals && `Approved so far by ${only.approvals.join(', ')}.`,
    view.behind &&
      `${counted(view.behind)} behind. One that is held catches up when it is released, and any other with the next rollout.`,
    waiting.length > 0 &&
      `Waiting for this set: ${listedNames(waiting.map(({ name }) => name ?? 'a set that you may not see'))}.`,
    view.hidden > 0 && `You may not get ${view.hidden} of its Applications, which are not shown.`,
    ...nextSteps(view, whole),
  ];
  const diagnostics = view.diagnostics.filter(({ severity }) => everything || severity !== 'info');
  return [
    headline(view),
    ...[view.reason.message, ...remarks].flatMap((text) => (text ? [['  ', text]] : [])),
    ...(view.group ? section(groupTitle(view.group), groupRows(view.group)) : []),
    ...(view.dependencies.length > 0 ? section([{ text: 'Depends on', colour: 'bold' }], dependencyRows(view)) : []),
    ...inFlightText(view, everything),
    ...lanesText(view, everything),
    ...(view.lanes && !everything ? [] : view.waves).flatMap((wave) =>
      section(
        [
          'Wave ',
          { text: wave.name.replace(/^wave /, ''), colour: 'bold' },
          ': ',
          coloured(wave.state),
          `, ${waveSummary(wave)}`,
          releaseOf(wave, view),
        ],
        [...stopLines(wave), ...gateLines(wave), ...listed(wave.applications)],
      ),
    ),
    ...Object.entries(others).flatMap(([title, applications]) =>
      applications.length > 0 ? section([{ text: title, colour: 'bold' }], listed(applications)) : [],
    ),
    ...(diagnostics.length > 0 ? [[]] : []),
    ...diagnostics.map(({ severity, code, set, message }) => [
      coloured(severity),
      ` [${code}] `,
      set && !message.startsWith(set) ? `${set}: ` : '',
      message,
    ]),
  ];
}

/** Left out where the headline has said it. */
function releaseOf({ released }: WaveView, view: SetView): string {
  const isSaid = released.every((revision) => view.rollout?.pins.some((pin) => pin.revision === revision));
  if (released.length === 0 || (isSaid && othersInFlight(view).length === 0)) return '';
  return `; released ${released.map(shortRevision).join(', ')}`;
}

function groupTitle({ name, sets, expected }: GroupView): Line {
  return [
    'Group ',
    { text: name, colour: 'bold' },
    expected === undefined ? '' : `: ${sets.length} of ${expected} sets`,
  ];
}

function groupRows({ sets }: GroupView): Line[] {
  return table(
    sets.map(({ name, state, applications }) => [name, coloured(state), counted(applications)]),
    '  ',
  );
}

function dependencyRows({ name: own, dependencies }: SetView): Line[] {
  const rows = dependencies.map(({ name, namedBy, per, state, reason }): Line => [
    `${name}${per ? ` per ${per}` : ''}${namedBy === own ? '' : ` (named by ${namedBy})`}`,
    coloured(state),
    (state !== 'passed' && reason?.message) || '',
  ]);
  return table(rows, '  ');
}

function counted(applications: number): string {
  return `${applications} Application${applications === 1 ? '' : 's'}`;
}

function stopLines({ pausedBy, pinnedBy }: WaveView): Line[] {
  return [pausedBy, pinnedBy].flatMap((stop) => (stop ? [[`  ${whoStopped(stop)}`]] : []));
}

function gateLines({ approval, approvers, bakeSeconds, checks }: WaveView): Line[] {
  const gates = [
    approval === 'required' && (approvers ? `approval by ${whoApproves(approvers)}` : 'approval'),
    bakeSeconds > 0 && `bake ${formatDuration(bakeSeconds * 1000)}`,
  ];
  return [
    ...(gates.some(Boolean) ? [[`  gates: ${gates.filter(Boolean).join(', ')}`]] : []),
    ...checks.map(({ when, kind, endpoint, state, last }) => [
      `  ${when}: ${kind} ${endpoint}, `,
      coloured(state),
      last?.text ? `: ${last.text}` : '',
    ]),
  ];
}

/** Of a large wave, those that need a look come first. */
function applicationRows(applications: readonly ApplicationView[], view: SetView, everything: boolean): Line[] {
  const urgency = ({ state }: ApplicationView): number =>
    state === 'failed' ? 0 : ['passed', 'pending', 'idle'].includes(state) ? 2 : 1;
  const isCut = !everything && applications.length > MOST_LISTED;
  const chosen = isCut ? applications.toSorted((a, b) => urgency(a) - urgency(b)).slice(0, MOST_LISTED) : applications;
  const rows = chosen.map(({ name, set, lane, state, sync, health, runs, reason, heldBy, autoSync }): Line => {
    const isNews = reason && reason.code !== 'EarlierWave' && reason.message !== view.reason.message;
    return [
      name,
      ...(view.group ? [set] : []),
      ...(view.lanes ? [laneTitle(lane ?? '')] : []),
      coloured(state),
      sync,
      health,
      runs.map(shortRevision).join(',') || '-',
      [autoSync && 'Auto-synced.', isNews && reason.message, heldBy && whoStopped(heldBy)].filter(Boolean).join(' '),
    ];
  });
  const rest = isCut ? [[`  and ${applications.length - MOST_LISTED} more, which --all lists`]] : [];
  return [...table(rows, '  '), ...rest];
}
