import pLimit from 'p-limit';
import type { Facts, Sought } from '../../client/whereabouts/identify';
import { isInDoubt, questionsForGit, whereabouts, type Whereabouts } from '../../client/whereabouts/whereabouts';
import { listed } from '../../common/text';
import type { PinView } from '../../contract/revision-order';
import { EXIT } from '../command-error';
import { laneTitle } from '../lane-name';
import { table, type Line } from '../terminal';
import { Fault } from './fault';
import type { AskGit, Finding, Question } from './git';
import type { Run } from './invocation';
import { nextStep } from './next-step';
import { headline } from './status-text';
import { coloured, heading, shortRevision } from './words';

/** `status --revision` */

/** Each may be a fetch. */
const MOST_QUESTIONS = 30;
const AT_ONCE = 4;
/** A shorter one would often match some other commit of a long history. */
const FEWEST_DIGITS = 7;

type Ask = (question: Question) => Promise<Finding>;

export async function sayWhere({ flags, session, out }: Run, revision: string, askGit: AskGit): Promise<void> {
  const sought = { revision, repoURL: flags.repo, chart: flags.chart };
  const { streams: compared } = await session.revisions({});
  const facts = { compared, view: await session.view(), history: await session.history() };
  const byRecord = whereabouts(sought, facts);
  if (byRecord.state === 'ambiguous') throw ambiguity(byRecord);
  const ask: Ask = (question) => askGit(question, session.signal);
  const found = byRecord.state === 'no-waves' ? byRecord : await withGit(sought, facts, ask);
  if (flags.output === 'json') out.printJson({ phase: facts.view.phase, ...found, choices: undefined });
  else out.print(whereText(found, facts, session.whole));
}

/** Git's word counts before the history's. Where it is needed and missing, the message says why. */
async function withGit(sought: Sought, facts: Facts, ask: Ask): Promise<Whereabouts> {
  const { commit, present, past } = questionsForGit(sought, facts);
  const findings = new Map<string, boolean>();
  let doubt = await consult(ask, commit, present, findings);
  let found = whereabouts(sought, facts, findings);
  if (!doubt && found.waves.some(({ counts, waitsFor }) => counts.lacks > 0 && !waitsFor)) {
    doubt = await consult(ask, commit, past, findings);
    found = whereabouts(sought, facts, findings);
  }
  if (!doubt || !isInDoubt(found)) return found;
  const presumption = found.isPresumed ? ' Later heads of the branch are taken to hold it.' : '';
  return { ...found, message: `${found.message}${presumption} ${doubt}` };
}

/** Adds to `findings`, and returns why any is missing. */
async function consult(
  ask: Ask,
  commit: string,
  pins: PinView[],
  findings: Map<string, boolean>,
): Promise<string | undefined> {
  if (pins.length === 0) return undefined;
  if (commit.length < FEWEST_DIGITS) return `Give ${FEWEST_DIGITS} or more digits, and Git is asked too.`;
  const causes = new Map<string, string>();
  await pLimit(AT_ONCE).map(pins.slice(0, MOST_QUESTIONS), async (pin) => {
    if (causes.has(pin.repoURL)) return;
    const finding = await ask({ ...pin, commit });
    if (finding.is === 'unknown') causes.set(pin.repoURL, finding.cause);
    else findings.set(pin.revision, finding.is === 'yes');
  });
  const [cause] = causes.values();
  if (cause !== undefined) return `Git could not tell: ${cause}. Run this in a checkout of the repository.`;
  if (pins.length <= MOST_QUESTIONS) return undefined;
  return `Git was asked about ${MOST_QUESTIONS} of ${pins.length} revisions. Narrow that with --repo or --lane.`;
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
