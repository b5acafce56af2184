import { InvalidArgumentError, type Command } from 'commander';
import { DEFAULT_PORT, DemoError, startDemo } from '../demo/host/demo';
import { SIZES } from '../demo/host/shop';
import { systemClock } from '../runtime/clock';
import { createLogger } from '../runtime/logger';
import { CommandError, EXIT } from './command-error';

export function addDemoCommand(program: Command): void {
  program
    .command('demo')
    .description('show the Waves tab over a simulated fleet, with no cluster')
    .option('--port <port>', `loopback port (default: ${DEFAULT_PORT}, or a free one if that is taken)`, parsePort)
    .option('--applications <count>', 'size of the fleet', parseSize, SIZES.usual)
    .action(runDemo);
}

async function runDemo(options: { port?: number; applications: number }): Promise<void> {
  try {
    // In the built program, `__dirname` is dist/, wherever it is started from.
    const demo = await startDemo({ ...options, builtFiles: __dirname, clock: systemClock, log: createLogger('error') });
    process.stdout.write(`Open ${demo.url} to see the demo. Ctrl+C stops it.\n`);
  } catch (error) {
    throw error instanceof DemoError ? new CommandError(error.message, EXIT.failed) : error;
  }
}

function parseSize(text: string): number {
  if (!/^\d+$/.test(text) || Number(text) < SIZES.least || Number(text) > SIZES.most) {
    throw new InvalidArgumentError(`The fleet has from ${SIZES.least} to ${SIZES.most} Applications.`);
  }
  return Number(text);
}

function parsePort(text: string): number {
  if (!/^\d{1,5}$/.test(text) || Number(text) > 65535) {
    throw new InvalidArgumentError('A port is a whole number from 0 to 65535.');
  }
  return Number(text);
}
