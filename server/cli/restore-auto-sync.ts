import type { Command } from 'commander';
import { isHeld, restorePatch } from '../argocd/application-set/auto-sync';
import { FINALIZER, finalizerPatch, hasFinalizer } from '../argocd/application-set/deletion';
import { trimApplicationSet, type AppSet } from '../argocd/application-set/set';
import { trimApplication } from '../argocd/application/member';
import { listed } from '../common/text';
import { ClusterError, isOutdated, type Cluster } from '../kube/cluster';
import { connect } from '../kube/connect';
import { EVERY_NAMESPACE } from '../kube/paths';
import { wouldBeSynced } from '../plan/unreleased';
import { CommandError, EXIT } from './command-error';
import { Terminal } from './terminal';

/** The ApplicationSet controller writes to a set's status now and then. */
const TRIES = 5;

const EXAMPLES = `
It uses KUBECONFIG, and needs no backend. Where an Application does not run the newest commit, auto-sync
deploys that at once, in no order. So it names those sets first, and changes nothing if there are any.
It also takes off the finalizer of "deletion: reverse", and stops in the same way for a set that is being deleted.

Exit status: 0 done, 1 the cluster failed, 2 usage, 4 it would release a change.`;

interface Flags {
  namespace?: string[];
  force?: boolean;
  dryRun?: boolean;
}

export function addRestoreAutoSyncCommand(program: Command): void {
  program
    .command('restore-auto-sync')
    .description('give auto-sync back to Argo CD in every set, and take our finalizers off, before an uninstall')
    .option('-n, --namespace <name...>', 'only in these namespaces')
    .option('--force', 'go on even where that releases a change')
    .option('--dry-run', 'change nothing')
    .addHelpText('after', EXAMPLES)
    .action(async (flags: Flags) => {
      const terminal = new Terminal(process.stdout, process.env);
      try {
        const cluster = connect();
        await restoreAutoSync(cluster, flags, (line) => terminal.print([[line]])).finally(() => cluster.close());
      } catch (error) {
        throw error instanceof ClusterError ? new CommandError(error.message, EXIT.failed) : error;
      }
    });
}

export async function restoreAutoSync(cluster: Cluster, flags: Flags, print: (line: string) => void): Promise<void> {
  const sets: AppSet[] = [];
  for (const namespace of new Set(flags.namespace ?? [EVERY_NAMESPACE])) {
    const { items } = await cluster.list('ApplicationSet', namespace, trimApplicationSet);
    sets.push(...items.filter((set) => holdsAutoSync(set) || hasFinalizer(set)));
  }
  const held = sets.filter(holdsAutoSync);
  if (held.length === 0) print('Auto-sync is held in no set.');

  const releases = await releasesIn(cluster, held);
  const deletions = sets
    .filter(({ deleting }) => deleting)
    .map(
      ({ namespace, name }) =>
        `${namespace}/${name}: it is being deleted, and the Applications that are left would go at once.`,
    );
  for (const line of [...releases, ...deletions]) print(line);
  if (releases.length + deletions.length > 0 && !flags.force) {
    const cause =
      releases.length > 0
        ? 'release a change to every wave at once. Finish or revert it'
        : 'end the order of a deletion. Let that finish';
    throw new CommandError(`nothing was changed, because that would ${cause}, or add --force.`, EXIT.refused);
  }
  const is = flags.dryRun ? 'would be' : 'is';
  for (const set of sets) {
    const title = `${set.namespace}/${set.name}`;
    if (!flags.dryRun) await restore(cluster, set);
    if (holdsAutoSync(set)) print(`${title}: auto-sync ${is} given back.`);
    if (hasFinalizer(set)) print(`${title}: the finalizer ${is} taken off.`);
    if (set.deletion.isDeclared)
      print(`${title}: take ${FINALIZER} out of its manifest, or deleting it will never end.`);
  }
}

function holdsAutoSync({ autoSync, deleting }: AppSet): boolean {
  return isHeld(autoSync) && !deleting;
}

/** A line for each set in which auto-sync would deploy something. */
async function releasesIn(cluster: Cluster, sets: readonly AppSet[]): Promise<string[]> {
  const lines: string[] = [];
  for (const namespace of new Set(sets.map((set) => set.namespace))) {
    const { items } = await cluster.list('Application', namespace, trimApplication);
    for (const { name } of sets.filter((set) => set.namespace === namespace)) {
      const names = wouldBeSynced(items.filter((member) => member.set === name)).map((member) => member.name);
      if (names.length > 0) lines.push(`${namespace}/${name}: this would release a change to ${listed(names, 10)}.`);
    }
  }
  return lines;
}

/** The mark that it leaves keeps the backend and the admission policies from taking auto-sync, or adding the finalizer, again. */
async function restore(cluster: Cluster, set: AppSet, tries = TRIES): Promise<void> {
  const patch = restorePatch(set, 'restored');
  const metadata = { ...patch.metadata, ...(hasFinalizer(set) && finalizerPatch(set, false).metadata) };
  try {
    await cluster.patch('ApplicationSet', set, { ...patch, metadata });
  } catch (error) {
    if (!isOutdated(error) || tries === 1) throw error;
    const present = await cluster.get('ApplicationSet', set);
    if (present) await restore(cluster, trimApplicationSet(present), tries - 1);
  }
}
