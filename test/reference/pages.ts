import { annotationsPage } from './annotations';
import { apiPage } from './api';
import { commandsPage } from './commands';
import { manifestsPage } from './manifests';
import { metricsPage } from './metrics';
import { reasonsPage } from './reasons';
import { shippedJson } from './shipped';

/** The generated pages of the manual, and one table of the program. `npm run docs` writes them, through test/unit/docs/reference.test.ts. */
export const PAGES: Record<string, () => string> = {
  'docs/reference/annotations.md': annotationsPage,
  'docs/reference/api.md': apiPage,
  'docs/reference/commands.md': commandsPage,
  'docs/reference/manifests.md': manifestsPage,
  'docs/reference/metrics.md': metricsPage,
  'docs/reference/reasons.md': reasonsPage,
  'server/cli/doctor/checks/shipped.json': shippedJson,
};
