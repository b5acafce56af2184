import { everyApplication } from '../../contract/applications';
import type { HistoryView } from '../../contract/history';
import { isMeant, isSameRevision, takes, type PinView } from '../../contract/revision-order';
import type { RevisionsView } from '../../contract/revisions';
import type { ApplicationView, SetView, StreamView } from '../../contract/set-view';
import { sourceOf } from './order';

/** Which revision, and of which source, someone means. */

/** All that the backend says of a set, or of one lane. */
export interface Facts {
  view: SetView;
  history: HistoryView;
  /** To be read before the view. Otherwise an Application that is Synced with an older head may seem so with these. */
  compared: RevisionsView['streams'];
}

export interface Sought extends Partial<Pick<StreamView, 'repoURL' | 'chart'>> {
  /** A chart version, or a commit or a digest, which may be abbreviated. */
  revision: string;
}

export interface Identified {
  /** In full, if it is on record. */
  revision: string;
  /** The revisions to compare it with: those that Applications run, are being sent or are compared with. */
  present: PinView[];
  /** Likewise, those that only ended rollouts had, newest first. */
  past: PinView[];
  /** If it could be any of several: those. */
  choices: Sought[];
}

/** `revisions` has one for each source of the Application. */
export function pinsOf(view: SetView, { streams }: ApplicationView, revisions: readonly string[]): PinView[] {
  return streams.flatMap((index, source) => {
    const [stream, revision] = [view.streams[index], revisions[source]];
    return stream && revision ? { ...stream, revision } : [];
  });
}

export function identify({ revision: typed, repoURL, chart }: Sought, facts: Facts): Identified {
  const isVersion = typed.includes('.');
  // A digest may be typed without its algorithm.
  const spellings = isVersion ? [typed] : [typed, `sha256:${typed}`];
  const isOfKind = (stream: StreamView): boolean =>
    spellings.some((each) => takes(stream, each)) && isMeant(stream, { repoURL, chart });
  const present = withoutRepeats(presentIn(facts)).filter(isOfKind);
  const onRecord = withoutRepeats([...present, ...facts.history.rollouts.flatMap(({ pins }) => pins)]).filter(isOfKind);
  const past = onRecord.slice(present.length);
  if (isVersion) {
    // Any chart may have a version above this one.
    const charts = new Map(facts.view.streams.filter(isOfKind).map((stream) => [sourceOf(stream), stream]));
    const choices = [...charts.values()].map((each) => ({ revision: typed, repoURL: each.repoURL, chart: each.chart }));
    return { revision: typed, present, past, choices: choices.length > 1 ? choices : [] };
  }
  const matches = onRecord.filter(
    ({ revision }) => spellings.some((each) => revision.startsWith(each)) || isSameRevision(typed, revision),
  );
  const found = [...new Set(matches.map(({ revision }) => revision))];
  // Argo CD leaves an abbreviated SHA short in some places.
  const distinct = found.filter((each) => !found.some((other) => other !== each && other.startsWith(each)));
  const [only = '', other] = distinct;
  const sources = new Set(matches.map(sourceOf));
  const isOfSource = (pin: PinView): boolean => sources.size === 0 || sources.has(sourceOf(pin));
  return {
    revision: other === undefined && only.length > typed.length ? only : typed,
    present: present.filter(isOfSource),
    past: past.filter(isOfSource),
    choices: distinct.length > 1 ? distinct.map((revision) => ({ revision })) : [],
  };
}

export function headsIn(compared: Facts['compared']): PinView[] {
  return compared.flatMap(({ repoURL, chart, targetRevision, compared: heads }) =>
    heads.map((revision) => ({ repoURL, chart, targetRevision, revision })),
  );
}

function presentIn({ view, history, compared }: Facts): PinView[] {
  const applications = everyApplication(view);
  return [
    ...headsIn(compared),
    ...applications.flatMap((each) => pinsOf(view, each, each.runs)),
    ...history.rollouts.flatMap(({ endedAt, pins }) => (endedAt === undefined ? pins : [])),
    ...applications.flatMap((each) => [...pinsOf(view, each, each.to), ...pinsOf(view, each, each.from)]),
  ];
}

function withoutRepeats(pins: PinView[]): PinView[] {
  const keyOf = (pin: PinView): string => `${pin.repoURL} ${pin.chart ?? ''} ${pin.targetRevision} ${pin.revision}`;
  return [...new Map(pins.map((pin) => [keyOf(pin), pin])).values()];
}
