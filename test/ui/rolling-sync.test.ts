import { screen } from '@testing-library/react';
import { click, show } from './mounting';
import { VIEWS } from './views';

const annotations = { syncset: '- weight: 1\n', policy: 'unmatched: never\n' };
const diagnostics = [{ severity: 'warning', code: 'deletion-order', message: 'Deletions lose their order.' }];
const rollingSync = (conversion) => ({ ...VIEWS.unmanaged, waves: VIEWS.running.waves, conversion });

test('a RollingSync set opens on its waves, says what would change, and offers the annotations', async () => {
  const writeText = jest.fn().mockResolvedValue(undefined);
  Object.defineProperty(navigator, 'clipboard', { value: { writeText }, configurable: true });
  await show(rollingSync({ annotations, diagnostics }));
  expect(screen.getByRole('tab', { selected: true }).textContent).toBe('Rollout');
  expect(screen.getByRole('list', { name: 'What would change' }).textContent).toBe(diagnostics[0].message);
  await click('Copy annotation');
  expect(writeText).toHaveBeenCalledWith(
    'argocd-waves.io/syncset: |\n  - weight: 1\nargocd-waves.io/policy: |\n  unmatched: never\n',
  );

  await click('Rules', { role: 'tab' });
  expect(screen.getByLabelText('argocd-waves.io/syncset').value).toBe(annotations.syncset);
});

test('annotations that are withheld are not offered', async () => {
  await show(rollingSync({ diagnostics: [] }));
  expect(screen.getByText(/The annotations are not shown/)).toBeTruthy();
  expect(screen.queryByRole('button', { name: 'Copy annotation' })).toBeNull();
});
