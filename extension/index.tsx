import { OVERVIEW_PATH } from '../server/client/links';
import type { ExtensionsApi } from '../server/contract/argocd-ui';
import { OverviewPage } from './overview-page';
import { WavesFlyout, WavesStatus } from './status-panel';
import { WavesTab } from './waves-tab';

declare const window: { extensionsAPI: ExtensionsApi };

const { extensionsAPI } = window;
extensionsAPI.registerResourceExtension(WavesTab, 'argoproj.io', 'ApplicationSet', 'WAVES', { icon: 'fa-water' });
extensionsAPI.registerStatusPanelExtension(WavesStatus, 'Waves', 'waves', WavesFlyout);
extensionsAPI.registerSystemLevelExtension(OverviewPage, 'Waves', `/${OVERVIEW_PATH}`, 'fa-water');
