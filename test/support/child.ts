import { spawn } from 'node:child_process';
import { basename } from 'node:path';
import { eventually } from './eventually';

const KEPT_OUTPUT = 4 * 1024 * 1024;

export interface Exit {
  code: number | null;
  signal: string | null;
}

export interface Child {
  pid: number | undefined;
  exited: Promise<Exit>;
  isRunning(): boolean;
  /** Standard output and error so far, interleaved. Only the last few megabytes are kept. */
  log(): string;
  /** Waits until the probe holds. Fails with the end of the log if the program exits or time runs out first. */
  until(what: string, probe: () => unknown, seconds?: number): Promise<void>;
  /** Sends the signal, and SIGKILL if the program is still there after 20 seconds. */
  stop(signal?: NodeJS.Signals): Promise<Exit>;
}

/** Starts a program that cannot outlive this process, however this process ends. */
export function startChild(
  program: string,
  args: string[],
  { isNice, ...options }: { env?: NodeJS.ProcessEnv; cwd?: string; isNice?: boolean } = {},
): Child {
  const [command, ...rest] = [...(isNice ? ['nice', '-n', '19'] : []), program, ...args];
  const child = spawn(command, rest, { ...options, stdio: ['ignore', 'pipe', 'pipe'] });
  const guard = child.pid === undefined ? undefined : killWhenWeEnd(child.pid);
  let output = '';
  let running = true;
  const keep = (text: string) => {
    output += text;
    if (output.length > 2 * KEPT_OUTPUT) output = output.slice(-KEPT_OUTPUT);
  };
  child.stdout.setEncoding('utf8').on('data', keep);
  child.stderr.setEncoding('utf8').on('data', keep);
  child.on('error', (error) => keep(`${error.message}\n`));
  child.on('exit', () => {
    guard?.kill('SIGKILL');
    // A grandchild may hold the pipes open, and 'close' would wait for it.
    setTimeout(() => [child.stdout, child.stderr].forEach((pipe) => pipe.destroy()), 1000).unref();
  });
  const exited = new Promise<Exit>((resolve) =>
    child.on('close', (code, signal) => {
      running = false;
      resolve({ code, signal });
    }),
  );

  return {
    pid: child.pid,
    exited,
    isRunning: () => running,
    log: () => output,
    async until(what, probe, seconds = 90) {
      try {
        await eventually(what, () => !running || probe(), seconds);
        if (!running) throw new Error(`Waited for ${what}, but ${basename(program)} exited.`);
      } catch (error) {
        throw new Error(`${error.message}\n${output.slice(-4000)}`);
      }
    },
    async stop(signal = 'SIGTERM') {
      child.kill(signal);
      const timer = setTimeout(() => child.kill('SIGKILL'), 20_000);
      return exited.finally(() => clearTimeout(timer));
    },
  };
}

/** An exit handler would miss SIGKILL. A shell that reads a pipe from us sees it close whatever happens. */
function killWhenWeEnd(pid: number) {
  const guard = spawn('/bin/sh', ['-c', `read -r line; kill -KILL ${pid}`], {
    detached: true,
    stdio: ['pipe', 'ignore', 'ignore'],
  });
  guard.unref();
  return guard;
}
