import * as React from 'react';
import { overviewLink, setIn, tabLink } from '../../server/client/links';
import { FleetContext } from './fleet-context';

/** Leads to another set's tab. Whoever is under the overview page may be unable to open a set's own, and stays there. */
export function SetLink({ name }: { name: string }): React.ReactElement {
  const { namespace } = React.useContext(FleetContext);
  const link = setIn(location.search) ? overviewLink : tabLink;
  return <a href={new URL(link({ namespace, name }), document.baseURI).href}>{name}</a>;
}
