import { destination, pino, stdTimeFunctions } from 'pino';

type Log = (fields: Record<string, unknown>, message: string) => void;

/** One JSON object per line, so that text from the cluster can never forge a line. */
export type Logger = Record<'debug' | 'info' | 'warn' | 'error', Log>;

export function createLogger(level: keyof Logger | 'silent' = 'info'): Logger {
  return pino(
    { level, base: null, timestamp: stdTimeFunctions.isoTime, formatters: { level: (label) => ({ level: label }) } },
    destination({ dest: 2, sync: true }),
  );
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
