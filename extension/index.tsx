import type { ExtensionsApi } from './host';
import { WavesTab } from './waves-tab';

declare const window: { extensionsAPI: ExtensionsApi };

window.extensionsAPI.registerResourceExtension(WavesTab, 'argoproj.io', 'ApplicationSet', 'WAVES', {
  icon: 'fa-water',
});
