import type { ImageChange } from './changes';
import type { YamlLine } from './yaml-lines';

/** Any field `image` that holds a text counts, so those of custom resources such as a Rollout do too. */
export function imageChanges(old: YamlLine[], next: YamlLine[]): ImageChange[] {
  const [before, after] = [imagesIn(old), imagesIn(next)];
  return [...new Set([...after.keys(), ...before.keys()])]
    .map((path) => ({ from: before.get(path), to: after.get(path) }))
    .filter(({ from, to }) => from !== to);
}

/** A container or a Job that is renamed has one image removed and one added. They are one change, or none. */
export function joined(changes: ImageChange[]): ImageChange[] {
  const removed = changes.filter(({ to }) => to === undefined);
  const taken = new Set<ImageChange>();
  const others = changes.flatMap(({ from, to }) => {
    if (to === undefined || from !== undefined) return to === undefined ? [] : { from, to };
    const free = removed.filter((each) => !taken.has(each));
    const twin = free.find((each) => each.from === to) ?? free.find((each) => nameOf(each.from) === nameOf(to));
    if (twin) taken.add(twin);
    return twin?.from === to ? [] : { from: twin?.from, to };
  });
  return [...others, ...removed.filter((each) => !taken.has(each))];
}

/** Without its tag and its digest. */
export function nameOf(image = ''): string {
  return image.replace(/(:[\w.-]+)?(@.*)?$/, '');
}

function imagesIn(lines: YamlLine[]): Map<string, string> {
  return new Map(
    lines.flatMap(({ path, text }) => {
      const image = path.endsWith('.image') && /^[ -]*image: "?(\w[^"]*)"?$/.exec(text)?.[1];
      return image ? [[path, image] as const] : [];
    }),
  );
}
