import { isMapping, listAt, valueAt, type Path } from '../common/fields';

export const TEMPLATE = ['spec', 'template'];
export const TEMPLATE_PATCH = ['spec', 'templatePatch'];

/** Where a set may have a sync policy: in its template, and in those of its generators, nested ones too. */
export function syncPolicyPaths(set: unknown): Path[] {
  return [TEMPLATE, ...generatorTemplates(set, ['spec'])].map((path) => [...path, 'spec', 'syncPolicy']);
}

function generatorTemplates(set: unknown, parent: Path): Path[] {
  return listAt(set, [...parent, 'generators']).flatMap((generator, index) =>
    Object.keys(isMapping(generator) ? generator : {}).flatMap((kind) => {
      const path = [...parent, 'generators', index, kind];
      const own = valueAt(set, [...path, 'template']) === undefined ? [] : [[...path, 'template']];
      return [...own, ...generatorTemplates(set, path)];
    }),
  );
}
