import * as React from 'react';
import { hostUrl } from '../present/host-url';
import { FleetContext } from './fleet-context';

/** Leads to another set's page, with its details open on the first tab that an extension has added. */
export function SetLink({ name }: { name: string }): React.ReactElement {
  const { namespace } = React.useContext(FleetContext);
  const query = { node: `argoproj.io/ApplicationSet/${namespace}/${name}/0`, tab: 'extension-0' };
  return <a href={hostUrl(['applicationsets', namespace, name], query)}>{name}</a>;
}
