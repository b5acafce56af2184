import { resolve } from 'node:path';

/** With WAVES_PROFILE=FOLDER, the options that make Node.js leave FOLDER/NAME.cpuprofile when it exits. */
export function profileOptions(name: string): string[] {
  const folder = process.env.WAVES_PROFILE;
  return folder ? ['--cpu-prof', `--cpu-prof-dir=${resolve(folder)}`, `--cpu-prof-name=${name}.cpuprofile`] : [];
}
