import pLimit from 'p-limit';
import type { Facts, Sought } from '../../client/whereabouts/identify';
import { questionsForGit, whereabouts, type Whereabouts } from '../../client/whereabouts/whereabouts';
import { listed } from '../../common/text';
import { laneTitle } from '../lane-name';
import { EXIT } from '../command-error';
import { table, type Line } from '../terminal';
import { Fault } from './fault';
import type { AskGit } from './git';
import type { Run } from './invocation';
import { nextStep } from './next-step';
import { headline } from './status-text';
import { coloured, heading, shortRevision } from './words';

/** `status --revision` */

/** Each may be a fetch. */
const MOST_QUESTIONS = 30;
const AT_ONCE = 4;

export async function sayWhere({ flags, session, out }: Run, revision: string, askGit: AskGit): Promise<void> {
  const sought = { revision, repoURL: flags.repo, chart: flags.chart };
  const { streams: compared } = await session.revisions({});
  const facts = { compared, view: await session.view(), history: await session.history() };
  const { findings, doubt } = await consultGit(sought, facts, (question) => askGit(question, session.signal));
  const found = whereabouts(sought, facts, findings);
  if (found.state === 'ambiguous') throw ambiguity(found);
  const isInDoubt = found.state === 'unknown' || found.waves.some(({ counts }) => counts.unknown > 0);
  const answer = isInDoubt && doubt ? { ...found, message: `${found.message} ${doubt}` } : found;
  if (flags.output === 'json') out.printJson({ phase: facts.view.phase, ...answer, choices: undefined });
  else out.print(whereText(answer, facts, session.whole));
}

async function consultGit(
  sought: Sought,
  facts: Facts,
  ask: (question: Parameters<AskGit>[0]) => ReturnType<AskGit>,
): Promise<{ findings: Map<string, boolean>; doubt?: string }> {
  const { commit, pins } = questionsForGit(sought, facts);
  const findings = new Map<string, boolean>();
  let doubt =
    pins.length > MOST_QUESTIONS
      ? `Git was asked about ${MOST_QUESTIONS} of ${pins.length} revisions. Narrow that with --repo or --lane.`
      : undefined;
  const failed = new Set<string>();
  await pLimit(AT_ONCE).map(pins.slice(0, MOST_QUESTIONS), async (pin) => {
    if (failed.has(pin.repoURL)) return;
    const finding = await ask({ ...pin, commit });
    if (finding.is !== 'unknown') return void findings.set(pin.revision, finding.is === 'yes');
    failed.add(pin.repoURL);
    doubt = `Git could not tell: ${finding.cause}. Run this in a checkout of the repository.`;
  });
  return { findings, doubt };
}

function ambiguity({ revision, choices }: Whereabouts): Fault {
  const names = listed(
    choices.map(({ revision: full, repoURL = '', chart }) => (chart === undefined ? full : `${chart} of ${repoURL}`)),
    10,
  );
  const message =
    choices[0]?.chart === undefined
      ? `${revision} could be ${names}. Give more digits.`
      : `${revision} could be a version of ${names}. Say which with --chart or --repo.`;
  return new Fault('bad-request', message, { exitCode: EXIT.usage });
}

function whereText({ revision, message, waves }: Whereabouts, { view }: Facts, whole = view): Line[] {
  const ofLane = (lane: string): string[] => (view.lanes ? [lane] : []);
  const rows = waves.map(({ lane = '', name, state, summary, waitsFor }): Line => [
    ...ofLane(laneTitle(lane)),
    name,
    coloured(state),
    summary,
    waitsFor?.message ?? '',
  ]);
  const steps = waves.flatMap(({ lane, waitsFor }) => {
    const flight = view.lanes?.find(({ name }) => name === lane) ?? view;
    const rollout = flight.inFlight.find(({ name }) => name === waitsFor?.rollout) ?? flight.rollout;
    return nextStep({ ...view, lane, rollout, resolution: waitsFor?.resolution }, whole.lanes && whole) ?? [];
  });
  return [
    headline(view),
    [],
    [{ text: shortRevision(revision), colour: 'bold' }, `: ${message}`],
    ...(rows.length > 0
      ? [[], ...table([heading(...ofLane('LANE'), 'WAVE', 'STATE', 'APPLICATIONS', 'WAITS FOR'), ...rows], '  ')]
      : []),
    ...(steps.length > 0 ? [[], ...[...new Set(steps)].map((step) => [step])] : []),
  ];
}
