import { readFileSync } from 'node:fs';
import { startChild } from '../child';
import { findProgram } from '../programs';
import type { Image } from './image';

export interface Sandbox {
  /** A process in the pod's network namespace. */
  networkOf: number;
  hostsFile: string;
  /** The folder of each volume, by name. */
  volumes: Record<string, string>;
  env: Record<string, string>;
}

export type Container = ReturnType<typeof startContainer>;

/**
 * Runs a container of a pod under bubblewrap, as process 1, without capabilities and with nothing of this machine but its
 * image and its volumes. `command` runs in place of the container's own, as for a hook.
 */
export function startContainer(pod, container, image: Image, sandbox: Sandbox, command?: string[]) {
  const bwrap = findProgram('bwrap', { hint: 'conda-forge and Debian have it as "bubblewrap". Put it on PATH.' });
  const security = { ...pod.spec.securityContext, ...container.securityContext };
  const [imageUser, imageGroup] = image.user.split(':');
  const user = String(security.runAsUser ?? imageUser);
  const group = String(security.runAsGroup ?? (security.runAsUser === undefined ? imageGroup : 0));
  if (security.runAsNonRoot && !/^[1-9]\d*$/.test(user)) throw new Error(`runAsNonRoot refuses the user ${user}.`);

  const env = { PATH: '/usr/local/sbin', HOME: '/', HOSTNAME: pod.metadata.name, ...sandbox.env };
  const mounts = container.volumeMounts.toSorted((a, b) => a.mountPath.length - b.mountPath.length);
  const flags = [
    ['--unshare-user', '--uid', user, '--gid', group, '--cap-drop', 'ALL'],
    ['--unshare-pid', '--as-pid-1', '--unshare-ipc', '--unshare-uts', '--hostname', pod.metadata.name],
    ['--die-with-parent', '--new-session', '--clearenv', '--chdir', '/'],
    Object.entries(env).map((variable) => ['--setenv', ...variable]),
    ['--proc', '/proc', '--dev', '/dev', '--dir', '/tmp', '--ro-bind', sandbox.hostsFile, '/etc/hosts'],
    Object.entries(image.files).map(([path, source]) => ['--ro-bind', source, path]),
    Object.entries(image.programs).map(([name, path]) => ['--symlink', path, `${env.PATH}/${name}`]),
    mounts.map(({ name, mountPath, readOnly }) => [
      readOnly ? '--ro-bind' : '--bind',
      sandbox.volumes[name],
      mountPath,
    ]),
    security.readOnlyRootFilesystem ? ['--remount-ro', '/'] : [],
    command ?? [container.command ?? image.entrypoint, container.args ?? (container.command ? [] : image.cmd)],
  ];
  const child = startChild(
    findProgram('nsenter'),
    [`--net=/proc/${sandbox.networkOf}/ns/net`, bwrap, ...flags.flat(2)],
    {
      env: {},
    },
  );

  /** Of process 1, as this machine counts. */
  const pid = () => parseInt(readFileSync(`/proc/${child.pid}/task/${child.pid}/children`, 'utf8'));
  return {
    ...child,
    pid,
    /** bubblewrap passes no signal on. */
    terminate: () => child.isRunning() && process.kill(pid(), 'SIGTERM'),
  };
}
