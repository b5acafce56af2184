import { setFlagsFromString } from 'node:v8';

/** None of these is a limit: a larger fleet gets the heap that it needs. */
const FLAGS = [
  // With memory to spare, V8 lets garbage grow to three times what is alive. A backend parses events all day and keeps
  // little of each, so it would always be near that peak.
  '--heap-growing-percent=20',
  // The space for new objects stays as large as it is at the start.
  '--semi-space-growth-factor=1',
  // To optimise undici's HTTP parser takes 30 MB, and it only ever reads a few headers.
  '--no-wasm-tier-up',
  '--no-wasm-dynamic-tiering',
];

/** To be called before the first request. V8 reads these flags as it goes, so they work in a process that has started. */
export function keepMemorySmall(): void {
  for (const flag of FLAGS) setFlagsFromString(flag);
}
