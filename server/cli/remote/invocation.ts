import type { ActionName } from '../../contract/commands';
import type { Clock } from '../../runtime/clock';
import type { Environment, Stream, Terminal } from '../terminal';
import type { Arrival } from './arrival';
import type { Named } from './connect';
import type { AskGit } from './git';
import type { Progress } from './progress';
import type { RequestFlags } from './requests';
import type { Session } from './session';
import type { ConnectionFlags } from './sources';
import type { Verdict } from './verdict';

export interface Services {
  env: Environment;
  stdout: Stream;
  stderr: Stream;
  clock: Clock;
  askGit: AskGit;
}

export interface Flags extends ConnectionFlags, RequestFlags {
  output: 'text' | 'json';
  via?: Named;
  /** Only `approve` takes more than one. */
  lane?: string[];
  wait?: boolean;
  timeout?: number;
}

/** A command about one set, as it was typed. */
export interface Invocation {
  verb: ActionName | 'status' | 'history' | 'wait' | 'diff';
  set: Named;
  application?: Named;
  flags: Flags;
}

export interface Run extends Invocation {
  session: Session;
  out: Terminal;
  /** For text that goes with the outcome: standard error, if standard output is kept for JSON. */
  notes: Terminal;
  progress: Progress;
  /** Present while a revision is to arrive in the set. */
  arrival?: Arrival;
  /** The lane was taken because the set had no other. */
  isOnlyLane?: boolean;
  /** How the wait stood when it was last judged. */
  verdict?: Verdict;
}
