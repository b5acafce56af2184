import { chooseLane } from '../../../server/cli/remote/lanes';
import { nextStep } from '../../../server/cli/remote/next-step';
import { passedOver } from '../../../server/cli/remote/passed-over';

const wave = (weight: number, name: string, more = {}) => ({
  ...{ weight, name, state: 'pending', approval: 'none', bakeSeconds: 0, checks: [], applications: [] },
  ...more,
});
const view = (more = {}) => ({
  ...{ namespace: 'argocd', name: 'shop', hidden: 0, reason: { message: '' }, leftOut: [], newcomers: [] },
  ...{ dependencies: [], waves: [wave(1, 'wave 1'), wave(2, 'prod'), wave(3, 'twin'), wave(4, 'twin')] },
  ...more,
});
const lane = (name: string) => ({ name, rollout: { name: `shop.${name}.lane-3` }, waves: [] });

test.each([
  [{ resolution: { action: 'release', wave: 2 } }, 'release argocd/shop --wave prod'],
  [{ resolution: { action: 'release', application: 'eu' }, lane: 'api' }, 'release argocd/shop eu --lane api'],
  [{ resolution: { action: 'resume', wave: 1 }, lane: '' }, "resume argocd/shop --lane '' --wave 'wave 1'"],
  [{ resolution: { action: 'resume', wave: 4 } }, 'resume argocd/shop --wave 4'],
  [{ resolution: { action: 'start' }, lane: "eu's $(id)" }, "sync argocd/shop --lane 'eu'\\''s $(id)'"],
])('the hint for %j is %s', (more, command) => {
  expect(nextStep(view(more))).toBe(`To go on: argocd-waves ${command}`);
});

test.each([
  ['the only lane that is shown, beside hidden Applications', 'wait', {}, { lanes: [lane('api')], hidden: 1 }],
  ['a pause of all lanes that names a rollout', 'pause', { rollout: 'shop.api.lane-3' }, { lanes: [lane('api')] }],
  ['a rollout of no lane', 'wait', { rollout: 'shop-3' }, { lanes: [lane('api'), lane('web')] }],
])('a lane is asked for: %s', (_case, verb, flags, more) => {
  expect(() => chooseLane({ verb, flags }, view(more))).toThrow('Name one with --lane: api');
});

test('an older rollout tells its lane too', () => {
  const whole = view({ lanes: [lane('api'), lane('web')] });
  expect(chooseLane({ verb: 'wait', flags: { rollout: 'shop.web.lane-1' } }, whole)).toEqual({ lane: 'web' });
});

test('what a rollout has passed is passed over only by another revision', () => {
  const shown = view({
    dependencies: [
      { name: 'db', state: 'passed' },
      { name: 'dns', state: 'ready' },
    ],
    waves: [
      wave(1, 'dev', { state: 'passed' }),
      wave(2, 'none', { state: 'empty' }),
      wave(3, 'staging', { state: 'failed', approval: 'given', checks: [{ endpoint: 'smoke', state: 'failed' }] }),
      wave(4, 'prod'),
      wave(5, 'later', { approval: 'required' }),
    ],
  });
  expect(passedOver({ wave: 4 }, shown)).toEqual(['all of staging, which has failed: check smoke']);
  expect(passedOver({ wave: 4, revision: '1.2.3' }, shown)).toEqual([
    'the dependency on db',
    'all of dev',
    'all of staging: approval, check smoke',
  ]);
});
