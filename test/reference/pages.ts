import { annotationsPage } from './annotations';
import { commandsPage } from './commands';
import { metricsPage } from './metrics';
import { reasonsPage } from './reasons';

/** The generated pages of the manual. `npm run docs` writes them, through test/unit/docs/reference.test.ts. */
export const PAGES: Record<string, () => string> = {
  'docs/reference/annotations.md': annotationsPage,
  'docs/reference/commands.md': commandsPage,
  'docs/reference/metrics.md': metricsPage,
  'docs/reference/reasons.md': reasonsPage,
};
