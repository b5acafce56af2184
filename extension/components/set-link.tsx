import * as React from 'react';
import { overviewLink, setIn, tabLink } from '../../server/client/links';
import { FleetContext } from './fleet-context';

/** Leads to another set's tab. A set's own page takes Argo CD 3.5 and a permission, which no other page implies. */
export function SetLink({ name }: { name: string }): React.ReactElement {
  const { namespace } = React.useContext(FleetContext);
  const link = setIn(location.search) || location.pathname.includes('/applications/') ? overviewLink : tabLink;
  return <a href={new URL(link({ namespace, name }), document.baseURI).href}>{name}</a>;
}
