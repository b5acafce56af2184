import { OVERVIEW_PATH } from '../server/client/links';
import type { ExtensionsApi } from '../server/contract/argocd-ui';
import { OverviewPage } from './overview-page';
import { WavesFlyout, WavesStatus } from './status-panel';
import { WavesTab } from './waves-tab';

declare const window: { extensionsAPI: ExtensionsApi };

const { extensionsAPI } = window;
extensionsAPI.registerResourceExtension(WavesTab, 'argoproj.io', 'ApplicationSet', 'WAVES', { icon: 'fa-water' });
extensionsAPI.registerStatusPanelExtension(WavesStatus, 'Waves', 'waves', WavesFlyout);
onceMounted(() => extensionsAPI.registerSystemLevelExtension(OverviewPage, 'Waves', `/${OVERVIEW_PATH}`, 'fa-water'));

/** Argo CD 3.5 mounts its UI after this script has run, and drops a page that was registered before then. */
function onceMounted(register: () => void): void {
  const root = document.getElementById('app');
  if (!root || root.hasChildNodes()) {
    register();
    return;
  }
  new MutationObserver((_changes, observer) => {
    observer.disconnect();
    register();
  }).observe(root, { childList: true });
}
