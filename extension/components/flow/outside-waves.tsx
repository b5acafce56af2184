import * as React from 'react';
import type { ApplicationView, SetView } from '../../../server/contract/set-view';
import { causesOf } from '../../present/left-out';
import { ApplicationGroup } from './application-group';

export function OutsideWaves({ newcomers, leftOut }: Pick<SetView, 'newcomers' | 'leftOut'>): React.ReactElement {
  return (
    <>
      <Apart
        title="Newcomers"
        about="Generated after this rollout began. Each catches up with its wave, or else the next one takes it."
        of={newcomers}
      />
      <Apart title="Left out" about={`No wave takes them, so they are not synced. ${causesOf(leftOut)}`} of={leftOut} />
    </>
  );
}

function Apart(props: { title: string; about: string; of: ApplicationView[] }): React.ReactElement | null {
  if (props.of.length === 0) return null;
  return (
    <section className="waves-column" aria-label={props.title}>
      <div>
        <h2>{props.title}</h2>
        <p className="waves-muted">{props.about}</p>
      </div>
      <ApplicationGroup applications={props.of} />
    </section>
  );
}
