// The real controller, alone in its process, so that the process's CPU time is the controller's.
import { monitorEventLoopDelay } from 'node:perf_hooks';
import { startBackend } from '../../../server/api/backend';
import { keepMemorySmall } from '../../../server/cli/serve/memory';
import { systemClock as clock } from '../../../server/runtime/clock';
import { createLogger } from '../../../server/runtime/logger';
import { recordEvent } from '../../../server/telemetry/events';
import { openChannel, type Port } from './channel';
import { remoteCluster } from './remote-cluster';

keepMemorySmall();

const channel = openChannel(process as Port);
const cluster = remoteCluster(channel);
const log = createLogger('warn');
const controller = startBackend({
  ...JSON.parse(process.argv[2]),
  cluster,
  clock,
  log,
  onMilestone: (set, milestone) => void recordEvent({ cluster, clock, log }, set, milestone),
});

// Off until it is asked for, since its timer costs CPU time.
const stalls = monitorEventLoopDelay();

channel.serve({
  isReady: () => controller.isReady(),
  cpuSeconds() {
    const { user, system } = process.cpuUsage();
    return (user + system) / 1e6;
  },
  watchStalls: () => stalls.enable(),
  longestStall: () => stalls.max / 1e6,
});
process.on('disconnect', () => process.exit(0));
