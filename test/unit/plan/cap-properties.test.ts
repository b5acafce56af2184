import fc from 'fast-check';
import { runs } from '../../support/full-run';
import { member, namesIn, plan, wavesOf } from './fleet';

const CLASSES = ['failed', 'unproved', 'changing', 'doubtful', 'setAside', 'unchanged'];
const ZONES = ['x', 'y', 'z'];
const sometimes = (arbitrary) => fc.option(arbitrary, { nil: undefined, freq: 3 });
const weight = fc.integer({ min: 1, max: 4 });

const facts = fc.record({
  env: fc.constantFrom('dev', 'prod'),
  zone: sometimes(fc.constantFrom(...ZONES)),
  is: fc.constantFrom(...CLASSES),
  floor: fc.oneof({ arbitrary: fc.constant(undefined), weight: 3 }, weight, fc.constant(Infinity)),
});
const rule = fc.record({
  env: sometimes(fc.constantFrom('dev', 'prod')),
  weight,
  cap: sometimes(fc.constantFrom(1, 2, 3, 5, '10%', '50%', '100%')),
  spread: fc.boolean(),
});
const drawn = fc.record({
  fleet: fc
    .array(facts, { maxLength: 24, size: 'max' })
    .map((all) => all.map((each, index) => ({ ...each, name: `m${index}` }))),
  rules: fc.array(rule, { minLength: 1, maxLength: 5 }),
});

function planOf({ fleet, rules }, { offline = false } = {}) {
  const syncset = rules.map(({ env, weight, cap, spread }) => ({
    selector: env && `env=${env}`,
    weight,
    maxTargets: cap,
    spreadBy: cap && spread ? 'zone' : undefined,
  }));
  const members = fleet.map(({ name, env, zone }) => member(name, { labels: { env, ...(zone && { zone }) } }));
  const prospectOf = offline ? undefined : ({ name }) => fleet.find((each) => each.name === name);
  return plan(members, JSON.stringify(syncset), 'unmatched: never', { prospectOf });
}

const fits = (rule, { env }) => !rule.env || rule.env === env;
const errorsOf = ({ diagnostics }) => diagnostics.filter(({ severity }) => severity === 'error');
const holds = (check) => fc.assert(fc.property(drawn, check), { numRuns: runs(300), seed: 6 });

/** Each rule with the members that were still to be had when its turn came, and those of them that it took. */
function turnsOf(input) {
  const placements = planOf(input).waves.flatMap((wave) => wave.placements);
  let left = input.fleet;
  return input.rules.map((rule, index) => {
    const names = namesIn(placements.filter(({ placedBy }) => placedBy === `rule ${index + 1}`));
    const offered = left.filter((each) => fits(rule, each));
    left = left.filter(({ name }) => !names.includes(name));
    return { rule, offered, taken: input.fleet.filter(({ name }) => names.includes(name)) };
  });
}

/** A floor leaves nobody out: its last rule may take it. */
function isAllowed(candidate, rule, { rules }) {
  const { floor = 0 } = candidate;
  return floor <= rule.weight || (floor < Infinity && rules.findLast((each) => fits(each, candidate)) === rule);
}

/** Each cap with the candidates that count: those that it took, and those that it passed over. */
const capsOf = (input) =>
  turnsOf(input)
    .filter(({ rule }) => rule.cap)
    .map(({ rule, offered, taken }) => {
      const counted = offered.filter((each) => each.is !== 'unchanged' && isAllowed(each, rule, input));
      return {
        rule,
        taken: counted.filter((each) => taken.includes(each)),
        passed: counted.filter((each) => !taken.includes(each)),
      };
    });

test('every member is in one wave or left out, whatever the order of the input', () => {
  holds((input) => {
    const result = planOf(input);
    const placed = [...result.waves.flatMap(({ placements }) => placements), ...result.leftOut];
    expect(namesIn(placed).sort()).toEqual(input.fleet.map(({ name }) => name).sort());
    expect(wavesOf(planOf({ ...input, fleet: input.fleet.toReversed() }))).toEqual(wavesOf(result));
  });
});

test('a plain rule takes all that is left; a cap takes the unchanged, and none whose floor is above it', () => {
  holds((input) => {
    for (const { rule, offered, taken } of turnsOf(input)) {
      const allowed = offered.filter((each) => !rule.cap || isAllowed(each, rule, input));
      expect(allowed).toEqual(expect.arrayContaining(taken));
      expect(taken).toEqual(expect.arrayContaining(allowed.filter(({ is }) => !rule.cap || is === 'unchanged')));
    }
  });
});

test('a cap is full if it can be, and never overfull', () => {
  holds((input) => {
    for (const { rule, taken, passed } of capsOf(input)) {
      const changing = [...taken, ...passed].filter(({ is }) => CLASSES.indexOf(is) < 3).length;
      const places = typeof rule.cap === 'number' ? rule.cap : Math.trunc((changing * parseInt(rule.cap)) / 100) || 1;
      expect(taken).toHaveLength(Math.min(places, taken.length + passed.length));
    }
  });
});

test('none is passed over for one of a later class, for a later name, or for a zone that has had more', () => {
  holds((input) => {
    for (const { rule, taken, passed } of capsOf(input)) {
      const countIn = (zone) => taken.filter((each) => each.zone === zone).length;
      for (const [winner, loser] of taken.flatMap((one) => passed.map((other) => [one, other]))) {
        expect(CLASSES.indexOf(winner.is)).toBeLessThanOrEqual(CLASSES.indexOf(loser.is));
        if (winner.is !== loser.is) continue;
        if (!rule.spread || winner.zone === loser.zone) {
          expect(winner.name < loser.name).toBe(true);
        } else {
          const comesFirst = (winner.zone ?? '~') < (loser.zone ?? '~');
          expect(countIn(winner.zone) - countIn(loser.zone)).toBeLessThanOrEqual(comesFirst ? 1 : 0);
        }
      }
    }
  });
});

test('the errors are those of the offline plan, and without one no member goes ahead of a cap that left it', () => {
  const verdicts = new Set();
  holds((input) => {
    const errors = errorsOf(planOf(input));
    expect(errors).toEqual(errorsOf(planOf(input, { offline: true })));
    verdicts.add(errors.length > 0);
    if (errors.length > 0) return;
    const turns = turnsOf(input);
    for (const each of input.fleet) {
      const taker = turns.find(({ taken }) => taken.includes(each))?.rule;
      const weights = turns.filter(({ offered }) => offered.includes(each)).map(({ rule }) => rule.weight);
      if (taker) expect(taker.weight).toBe(Math.max(...weights));
    }
  });
  expect(verdicts.size).toBe(2);
});

test('prospects move the candidates only', () => {
  holds((input) => {
    const [result, offline] = [planOf(input), planOf(input, { offline: true })];
    const others = ({ waves, leftOut, candidates }) =>
      [...waves.map(({ placements }) => placements), leftOut].map((placements) =>
        namesIn(placements.filter((each) => !candidates.has(each.member.uid))),
      );
    expect(result.candidates).toEqual(offline.candidates);
    expect(others(result)).toEqual(others(offline));
    expect(result.undecided.filter(({ uid }) => !result.candidates.has(uid))).toEqual([]);
  });
});
