import { ADVICE, type Advice } from '../../client/advice';
import { isOutage, Trouble, type TroubleKind } from '../../client/trouble';
import { CommandError, EXIT } from '../command-error';
import { shown, type Terminal } from '../terminal';

type ExitCode = (typeof EXIT)[keyof typeof EXIT];

/** Why a command got no further, and what to do about that. `code` is stable. */
export class Fault extends Error {
  readonly exitCode: ExitCode;
  /** It may pass by itself. */
  readonly passing: boolean;
  readonly example?: string;

  constructor(
    readonly code: string,
    message: string,
    {
      exitCode = EXIT.refused,
      passing = false,
      example,
    }: Partial<Pick<Fault, 'exitCode' | 'passing' | 'example'>> = {},
  ) {
    super(message);
    this.exitCode = exitCode;
    this.passing = passing;
    this.example = example;
  }
}

export function badSetting(message: string): Fault {
  return new Fault('bad-setting', message, { exitCode: EXIT.usage });
}

/** Any other error is thrown on. */
export function faultIn(error: unknown): Fault {
  if (error instanceof Fault) return error;
  throw error;
}

export function faultReport({ code, message, example, passing }: Fault): object {
  return { phase: passing ? 'Unavailable' : 'Refused', code, message: example ? `${message}\n${example}` : message };
}

/** The error that ends the command. The fault is first printed on `json`, if that is given. */
export function failure(fault: Fault, json?: Terminal): CommandError {
  const { message, example, exitCode } = fault;
  json?.printJson(faultReport(fault));
  const lines = [message, ...(example?.split('\n') ?? []).map((line) => `  ${line}`)];
  return new CommandError(lines.map(shown).join('\n'), exitCode);
}

/** Where the tab's advice does not suit a terminal. */
const FIXES: Partial<Record<TroubleKind, Partial<Advice>>> = {
  'no-applications': {
    fix: 'Until it has, you need get on its parent, on an Application of its group, or on all of its template’s project. Check the set’s generators and conditions, or name its parent Application with --via.',
  },
  'signed-out': {
    title: 'Argo CD no longer accepts the token',
    fix: 'It has expired or been revoked. Get another with `argocd login` or `argocd account generate-token`.',
  },
  'outcome-unknown': { fix: 'If it was, `argocd-waves history` has it.' },
  slow: { fix: 'Argo CD or the Waves backend is slow. Their logs may say why.' },
  unexpected: {
    title: 'The answer is not one of Argo CD’s or of the Waves backend’s',
    fix: 'Check what stands in front of argocd-server, and that this program and the backend are of one version.',
  },
};

/** A backend that has just started gives these too. */
const ALSO_PASSING: TroubleKind[] = ['outcome-unknown', 'policy-unreadable'];

/** Anything else is a bug, and is thrown on. */
export function faultOf(error: unknown): Fault {
  if (error instanceof Fault) return error;
  if (!(error instanceof Trouble)) throw error;
  const { kind, detail = '', code = kind } = error;
  if (kind === 'unreachable') return new Fault(code, detail, { passing: true });
  if (kind === 'refused') return new Fault(code, detail, code === 'bad-request' ? { exitCode: EXIT.usage } : {});
  // The backend's sentence says what is lacking, and tells of groups where they matter.
  if (kind === 'permission-denied') return new Fault(code, `${ADVICE[kind].title}. ${detail}`);
  const { title, fix, example } = { ...ADVICE[kind], ...FIXES[kind] };
  const message = [`${title}.`, detail && (/[.!?]$/.test(detail) ? detail : `(${detail})`), fix]
    .filter(Boolean)
    .join(' ');
  return new Fault(code, message, { example, passing: isOutage(error) || ALSO_PASSING.includes(kind) });
}
