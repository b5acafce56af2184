import type { ApplicationView, SetView } from './set-view';

/** Those of the waves come first. */
export function everyApplication({ waves, newcomers, leftOut }: SetView): ApplicationView[] {
  return new Array<ApplicationView>().concat(...waves.map(({ applications }) => applications), newcomers, leftOut);
}
