import { distance } from 'fastest-levenshtein';
import type { Member } from '../../argocd/application/member';
import type { Clusters } from '../../argocd/clusters';
import type { Requirement, Rule } from '../../config/config';
import { closest, nearest, quoted, slipsIn } from '../../config/diagnostics';
import { labelOf, testFor } from '../../config/labels';
import { literalIn } from '../../config/pattern';
import { matcherFor, selects } from '../placement/matching';

/** Edit distances are slow, and a sample of a large fleet shows a misspelling as well. */
const MOST_SLIDING_COMPARISONS = 500;

type Labelled = Pick<Member, 'labels'>;

/** Why a rule may have matched nothing, as a sentence. */
export function nearMiss(rule: Rule, members: readonly Member[], clusters: Clusters | undefined): string {
  const { matches, requirements } = rule;
  const fits = matches === undefined ? undefined : matcherFor([matches]);
  const named = fits ? members.filter(({ name }) => fits(name).length > 0) : members;
  if (matches !== undefined && named.length === 0) {
    return missedName(
      matches,
      members.map(({ name }) => name),
    );
  }
  const selected = named.filter(selects({ requirements }, clusters));
  if (selected.length === 0) {
    const subject = matches === undefined ? 'No Application' : 'No Application with a matching name';
    return `${subject} ${missedSelector(requirements, named, "Set it in the template's labels.")}`;
  }
  const whose = selected.length === members.length ? 'an Application' : 'an otherwise matching Application';
  const destinations = new Set(selected.flatMap(({ destination }) => clusters?.(destination) ?? []));
  if (destinations.size === 0) return `No destination of ${whose} is a cluster that Argo CD knows.`;
  return `No cluster of ${whose} ${missedSelector(rule.clusters ?? [], [...destinations], "Set it on the cluster's Secret.")}`;
}

function missedSelector(requirements: readonly Requirement[], objects: readonly Labelled[], howToSet: string): string {
  const unmet = requirements.find((requirement) => {
    const test = testFor(requirement);
    return !objects.some(({ labels }) => test(labelOf(labels, requirement.key)));
  });
  return unmet ? missedLabel(unmet, objects, howToSet) : 'meets all of its selector at once.';
}

function missedName(pattern: string, names: readonly string[]): string {
  const cause = `No name matches ${quoted(pattern)}.`;
  const bare = pattern.replace(/^\^|\$$/g, '');
  // A quotation that runs to the end of the pattern would swallow our closing bracket.
  if (!pattern.includes('\\Q')) {
    const [anywhere, literal] = [matcherFor([`.*(?:${pattern}).*`]), literalIn(pattern)];
    const holder = names.find((name) => name.includes(literal) && anywhere(name).length > 0);
    const fix = `The pattern must match the whole name: put .* where more may stand.`;
    if (holder !== undefined) return `${cause} It matches only a part of ${holder}. ${fix}`;
  }
  const pieces = bare
    .replaceAll('\\', '')
    .toLowerCase()
    .split(/\.[*+]/);
  const candidates = pieces.length > 2 ? sampleOf(names) : names;
  const meant = closest(candidates, (name) => editsToFit(pieces, name), slipsIn(pieces.join('').length));
  return meant === undefined ? `${cause} One of the names is ${names[0] ?? ''}.` : `${cause} Did you mean ${meant}?`;
}

function sampleOf(names: readonly string[]): string[] {
  const stride = Math.ceil(names.length / MOST_SLIDING_COMPARISONS);
  return names.filter((_name, index) => index % stride === 0);
}

/** How far a name is from the literal pieces between a pattern's wildcards. */
function editsToFit([head = '', ...rest]: readonly string[], name: string): number {
  const tail = rest.pop();
  if (tail === undefined) return Math.abs(head.length - name.length) > 3 ? Infinity : distance(head, name);
  const ends = distance(head, name.slice(0, head.length)) + distance(tail, tail && name.slice(-tail.length));
  return rest.slice(0, 3).reduce((sum, piece) => sum + editsToHold(piece, name), ends);
}

function editsToHold(piece: string, name: string): number {
  const starts = Array.from({ length: Math.max(1, name.length - piece.length + 1) }, (_none, start) => start);
  return Math.min(...starts.map((start) => distance(piece, name.slice(start, start + piece.length))));
}

function missedLabel({ key, operator, values }: Requirement, objects: readonly Labelled[], howToSet: string): string {
  const present = new Set(objects.flatMap(({ labels }) => labelOf(labels, key) ?? []));
  if (present.size === 0) {
    const keys = new Set<string>();
    for (const { labels } of objects) for (const other of Object.keys(labels)) keys.add(other);
    const meant = nearest(key, keys);
    const fix = meant === undefined ? howToSet : `Did you mean ${meant}?`;
    return `has the label ${key}. ${fix}`;
  }
  const cause = `meets ${quoted(`${key} ${operator} ${values.join(', ')}`.trim())}.`;
  const meant = operator === 'In' ? nearest(values[0] ?? '', present) : undefined;
  if (meant !== undefined) return `${cause} Did you mean ${quoted(meant)}?`;
  const known = [...present].slice(0, 5).map(quoted).join(', ');
  return `${cause} The label has ${known}${present.size > 5 ? ' and other values' : ''}.`;
}
