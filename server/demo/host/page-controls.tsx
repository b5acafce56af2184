/** The buttons that do to the simulated fleet what people and Git would. This runs in the browser. */
import * as React from 'react';
import {
  COMMIT_KINDS,
  COMMITS,
  PLATFORM_COMMIT,
  SERVICE_COMMIT_KINDS,
  SERVICE_COMMITS,
  type CommitKind,
  type DemoState,
  type ServiceCommitKind,
} from './controls';
import { Chat } from './page-chat';
import { ask, STOPPED } from './page-requests';

const BETWEEN_LOOKS = 1000;

interface Teller {
  onNews: (news: string) => void;
}

function tell({ onNews }: Teller, news: Promise<string>): void {
  news.then(onNews, () => onNews(STOPPED));
}

export function PushButton({ kind, ...teller }: Teller & { kind: CommitKind | 'platform-commit' }): React.ReactElement {
  const { label, outlook } = kind === 'platform-commit' ? PLATFORM_COMMIT : COMMITS[kind];
  const push = async (): Promise<string> => {
    const { revision } = await ask<{ revision: string }>('POST', `demo/${kind}`);
    return `Pushed ${revision.slice(0, 7)}. ${outlook}`;
  };
  return (
    <button className={`demo-${kind}`} onClick={() => tell(teller, push())}>
      {label}
    </button>
  );
}

export function ServiceButtons(teller: Teller): React.ReactElement {
  const push = async (kind: ServiceCommitKind): Promise<string> => {
    const { revisions } = await ask<{ revisions: string[] }>('POST', `demo/${kind}`);
    // A promotion takes the whole SHA.
    const shown = kind === 'cart-hotfix' ? revisions : revisions.map((revision) => revision.slice(0, 7));
    return `Pushed ${shown.join(', ')}. ${SERVICE_COMMITS[kind].outlook}`;
  };
  return (
    <>
      {SERVICE_COMMIT_KINDS.map((kind) => (
        <button key={kind} className={`demo-${kind}`} onClick={() => tell(teller, push(kind))}>
          {SERVICE_COMMITS[kind].label}
        </button>
      ))}
    </>
  );
}

export function TroubleBar(teller: Teller): React.ReactElement {
  const [state, setState] = useDemoState();
  const { name = 'a cluster', drained = false } = state?.drainable ?? {};
  const turnCluster = async (): Promise<string> => {
    setState(await ask<DemoState>('POST', drained ? 'demo/restore' : 'demo/drain'));
    return drained ? `${name} is back, and gets what it has missed.` : `${name} is drained. Rollouts go round it.`;
  };
  const addable = state?.addable;
  const addCluster = async (cluster: string): Promise<string> => {
    setState(await ask<DemoState>('POST', 'demo/add-cluster'));
    return `Added ${cluster}. If a commit has passed prod and a newer one waits, it catches up with the older.`;
  };
  const isBroken = state?.isStagingBroken;
  const turnStaging = async (): Promise<string> => {
    setState(await ask<DemoState>('POST', isBroken ? 'demo/mend' : 'demo/break'));
    return isBroken ? 'Syncs in staging work again.' : 'Every sync in staging now fails, also that of a rollback.';
  };
  const drift = async (): Promise<string> => {
    const { application } = await ask<{ application: string }>('POST', 'demo/drift');
    return `Edited ${application} by hand. selfHeal repairs it, unless the set is paused or a change is on its way there.`;
  };
  return (
    <div className="demo-trouble">
      <div className="demo-buttons" role="group" aria-label="Cause trouble">
        {COMMIT_KINDS.filter((kind) => kind !== 'commit').map((kind) => (
          <PushButton key={kind} kind={kind} {...teller} />
        ))}
        <button onClick={() => tell(teller, turnCluster())}>
          {drained ? 'Restore' : 'Drain'} {name}
        </button>
        {addable && <button onClick={() => tell(teller, addCluster(addable))}>Add a cluster</button>}
        <button onClick={() => tell(teller, turnStaging())}>{isBroken ? 'Mend' : 'Break'} staging</button>
        <button onClick={() => tell(teller, drift())}>Cause drift</button>
      </div>
      <Chat last={state?.chat} />
    </div>
  );
}

function useDemoState(): [DemoState | undefined, (state: DemoState) => void] {
  const [state, setState] = React.useState<DemoState>();
  React.useEffect(() => {
    // The tab says so if the demo has stopped.
    const look = (): void => void ask<DemoState>('GET', 'demo/state').then(setState, () => undefined);
    const timer = setInterval(look, BETWEEN_LOOKS);
    look();
    return () => clearInterval(timer);
  }, []);
  return [state, setState];
}
