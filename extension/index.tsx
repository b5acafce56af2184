import type { ExtensionsApi } from '../server/contract/argocd-ui';
import { WavesFlyout, WavesStatus } from './status-panel';
import { WavesTab } from './waves-tab';

declare const window: { extensionsAPI: ExtensionsApi };

const { extensionsAPI } = window;
extensionsAPI.registerResourceExtension(WavesTab, 'argoproj.io', 'ApplicationSet', 'WAVES', { icon: 'fa-water' });
extensionsAPI.registerStatusPanelExtension(WavesStatus, 'Waves', 'waves', WavesFlyout);
