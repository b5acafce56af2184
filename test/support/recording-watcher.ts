import { eventually } from './eventually';

/** A watcher of names that writes down each call, as in `listed a,b`, `changed a` or `interrupted`. */
export function recordingWatcher() {
  const calls: string[] = [];
  const errors: Error[] = [];
  return {
    calls,
    errors,
    listed: ({ items }) => void calls.push(`listed ${items.join()}`.trim()),
    changed: (name) => void calls.push(`changed ${name}`),
    deleted: (name) => void calls.push(`deleted ${name}`),
    resumed: () => void calls.push('resumed'),
    interrupted(error) {
      errors.push(error);
      // One outage may go through several causes.
      if (calls.at(-1) !== 'interrupted') calls.push('interrupted');
    },
    until: (call: string, seconds = 60) =>
      eventually(
        `the call "${call}"`,
        () => {
          if (!calls.includes(call)) throw new Error(`So far: ${calls.join('; ')}. ${errors.at(-1)?.message ?? ''}`);
          return true;
        },
        seconds,
      ),
  };
}

export const nameOf = (object) => object.metadata.name;
