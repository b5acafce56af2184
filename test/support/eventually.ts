import { setTimeout as delay } from 'node:timers/promises';

/** Waits, in real time, until the probe returns something truthy. A probe that throws is tried again. */
export async function eventually<T>(what: string, probe: () => T | Promise<T>, seconds = 30): Promise<NonNullable<T>> {
  const deadline = Date.now() + seconds * 1000;
  for (let pause = 5; ; pause = Math.min(pause * 2, 100)) {
    let failure = '';
    try {
      const value = await probe();
      if (value) return value;
    } catch (error) {
      failure = ` Last failure: ${error.message}`;
    }
    if (Date.now() > deadline) throw new Error(`Waited ${seconds} s for ${what}.${failure}`);
    await delay(pause);
  }
}
