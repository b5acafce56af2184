/** What the Argo CD UI gives an extension. */
import type { ComponentType } from 'react';

/** The parts of an Application or an ApplicationSet that the tab reads. */
export interface HostObject {
  metadata: { name: string; namespace?: string; ownerReferences?: { kind: string; name: string }[] | null };
  spec?: { project?: string; destination?: object };
  status?: { resources?: { name?: string }[] | null };
}

export interface TabProps {
  /** The set. Inside a parent Application, its status may be stale. */
  resource: HostObject;
  /** On the set's own page, the set again. On its node inside a parent Application, that parent. */
  application?: HostObject;
}

export interface FlyoutProps {
  application: HostObject;
}

export interface StatusItemProps extends FlyoutProps {
  openFlyout: () => void;
}

export interface ExtensionsApi {
  registerResourceExtension(
    component: ComponentType<TabProps>,
    group: string,
    kind: string,
    title: string,
    options?: { icon: string },
  ): void;
  registerStatusPanelExtension(
    component: ComponentType<StatusItemProps>,
    title: string,
    id: string,
    flyout: ComponentType<FlyoutProps>,
  ): void;
  registerSystemLevelExtension(component: ComponentType, title: string, path: string, icon: string): void;
}
