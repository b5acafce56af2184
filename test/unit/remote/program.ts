import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Command, CommanderError } from 'commander';
import { CommandError } from '../../../server/cli/command-error';
import { addRemoteCommands } from '../../../server/cli/remote/commands';
import type { AskGit } from '../../../server/cli/remote/git';
import { systemClock } from '../../../server/runtime/clock';

export const jwt = (claims: object) =>
  [{ alg: 'HS256' }, claims, 'signature']
    .map((part) => Buffer.from(JSON.stringify(part)).toString('base64url'))
    .join('.');

export const TOKEN = jwt({ sub: 'admin' });

/** An empty folder for each test file, in place of the machine's own --config-dir. */
export const EMPTY = mkdtempSync(join(tmpdir(), 'waves-cli-'));
afterAll(() => rmSync(EMPTY, { recursive: true }));

export const WITHOUT_GIT: AskGit = async () => ({ is: 'unknown', cause: 'git is not installed' });

const POLL = 1000;

/** Time passes only while the command rests between two polls, so a slow machine brings no timeout nearer. */
function pollingClock(speed: number) {
  let now = Date.now();
  const timers = new Map<() => void, number>();
  function after(delay: number, callback: () => void) {
    const at = now + delay;
    if (delay > POLL) {
      timers.set(callback, at);
      return () => void timers.delete(callback);
    }
    return systemClock.after(delay / speed, () => {
      now = Math.max(now, at);
      for (const [due, time] of [...timers]) if (time <= now && timers.delete(due)) due();
      callback();
    });
  }
  return { now: () => now, after };
}

/** Runs a command in this process, which polls `speed` times as fast. The result can be read while it runs. */
export function runCommand(
  args: string[],
  { env = {}, terminal = {}, speed = 20, askGit = WITHOUT_GIT, clock = pollingClock(speed) } = {},
) {
  const result = { stdout: '', stderr: '', exit: undefined as number | undefined };
  const stream = (name: string) => ({ write: (text: string) => (result[name] += text), ...terminal });
  const program = new Command('argocd-waves')
    .exitOverride()
    .configureOutput({ writeOut: stream('stdout').write, writeErr: stream('stderr').write });
  addRemoteCommands(program, { env, stdout: stream('stdout'), stderr: stream('stderr'), clock, askGit });
  const done = program.parseAsync([...args, '--config-dir', EMPTY], { from: 'user' }).then(
    () => Object.assign(result, { exit: 0 }),
    (error) => {
      if (error instanceof CommanderError) return Object.assign(result, { exit: error.exitCode && 2 });
      if (!(error instanceof CommandError)) throw error;
      return Object.assign(result, { exit: error.exitCode, stderr: `${result.stderr}${error.message}\n` });
    },
  );
  return Object.assign(done, { soFar: result });
}
