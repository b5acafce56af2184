import { isDeepStrictEqual } from 'node:util';
import { SETTINGS_CONFIG_MAP } from '../../argocd/project/global-projects';
import type { Cluster, Kind, Objects } from '../../kube/cluster';
import type { Logger } from '../../runtime/logger';
import { enforcesRollback, POLICY_CONFIG_MAP, projectPolicyText, readProjectRules, readSettings } from './policy';
import type { Policy, Settings, Unreadable } from './policy';

export interface PolicyWatchOptions {
  cluster: Pick<Cluster, 'watch'>;
  argocdNamespace: string;
  log: Logger;
}

export interface PolicyWatch {
  /** The same object until the policy is edited. While a watch is down there is none, since an edit may be missed. */
  current(): Policy | Unreadable;
  /** Whether all its watches are up, whatever they have found. */
  isReady(): boolean;
  stop(): void;
}

/** Follows Argo CD's RBAC policy: its ConfigMap, the roles of the AppProjects, and one setting of argocd-cm. */
export function watchPolicy({ cluster, argocdNamespace, log }: PolicyWatchOptions): PolicyWatch {
  const down = new Set<{ kind: Kind }>();
  let isRollbackEnforced = false;
  const missing = { unreadable: `There is no ConfigMap ${POLICY_CONFIG_MAP} in the namespace ${argocdNamespace}.` };
  let settings: Settings | Unreadable = missing;
  let projectTexts: ReadonlyMap<string, string> = new Map();
  let policy: Policy | undefined;

  /** Keeps what `trim` makes of each object, by name, and tells `onChange` after the first list and each change. */
  function follow<K extends Kind, T>(
    target: { kind: K; only?: string },
    trim: (object: Objects[K]) => T,
    onChange: (values: ReadonlyMap<string, T>) => void,
  ): () => void {
    const { kind, only } = target;
    down.add(target);
    let values: Map<string, T> | undefined;
    const update = (next: Map<string, T>): void => {
      if (isDeepStrictEqual(next, values)) return;
      policy = undefined;
      onChange((values = next));
    };
    const entryOf = (object: Objects[K]): [string, T] => [object.metadata.name, trim(object)];
    return cluster.watch(
      kind,
      argocdNamespace,
      entryOf,
      {
        listed({ items }) {
          update(new Map(items));
          down.delete(target);
        },
        changed: (entry) => update(new Map(values).set(...entry)),
        deleted: ([gone]) => update(new Map([...(values ?? [])].filter(([name]) => name !== gone))),
        interrupted(error) {
          down.add(target);
          log.warn({ kind, namespace: argocdNamespace }, `A watch of the RBAC policy is down: ${error.message}`);
        },
        resumed: () => void down.delete(target),
      },
      only,
    );
  }

  const stops = [
    follow(
      { kind: 'ConfigMap', only: POLICY_CONFIG_MAP },
      ({ data = {} }) => data,
      (configMaps) => {
        const data = configMaps.get(POLICY_CONFIG_MAP);
        settings = data ? readSettings(data) : missing;
        report(settings, log);
      },
    ),
    follow(
      { kind: 'AppProject' },
      ({ metadata, spec }) => projectPolicyText(metadata.name, spec?.roles),
      (texts) => (projectTexts = texts),
    ),
    follow(
      { kind: 'ConfigMap', only: SETTINGS_CONFIG_MAP },
      ({ data = {} }) => enforcesRollback(data),
      (flags) => (isRollbackEnforced = flags.get(SETTINGS_CONFIG_MAP) === true),
    ),
  ];

  return {
    current() {
      const kinds = new Set([...down].map(({ kind }) => kind));
      if (kinds.size > 0)
        return { unreadable: `The backend's watch of ${[...kinds].join(' and ')} objects is not up.` };
      if ('unreadable' in settings) return settings;
      return (policy ??= {
        ...settings,
        argocdNamespace,
        enforcesRollback: isRollbackEnforced,
        projects: new Map([...projectTexts].map(([name, text]) => [name, readProjectRules(text)])),
      });
    },
    isReady: () => down.size === 0,
    stop() {
      for (const stop of stops) stop();
      down.add({ kind: 'ConfigMap' }).add({ kind: 'AppProject' });
    },
  };
}

function report(settings: Settings | Unreadable, log: Logger): void {
  if ('unreadable' in settings) {
    log.warn({ cause: settings.unreadable }, 'The RBAC policy cannot be read, so the API refuses every request');
  } else if (settings.believesGroups) {
    log.info({}, 'Read the RBAC policy');
  } else {
    log.info({}, `Read the RBAC policy. Groups are ignored, because scopes in ${POLICY_CONFIG_MAP} lacks iss`);
  }
}
