import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Metrics } from '../../../server/telemetry/metrics';

test('the manual lists every metric of ours, and no other', async () => {
  const { text } = await new Metrics().scrape({ isReady: true, isLeading: false, sets: [] });
  const manual = readFileSync(join(__dirname, '../../../docs/reference/metrics.md'), 'utf8');
  const names = (source: string, pattern: RegExp) => [...source.matchAll(pattern)].map(([, name]) => name).sort();
  const served = names(text, /^# TYPE (argocd_waves_\w+)/gm);
  expect(served).toContain('argocd_waves_leader');
  expect(names(manual, /^\| `(argocd_waves_\w+)`/gm)).toEqual(served);
});
