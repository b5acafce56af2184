import { flagAt, isMapping, listAt, textAt, valueAt } from '../../common/fields';
import { expandLists, Obstacle } from './list-generator';

/** An Application that a list generator calls for. */
export interface Listed {
  name: string;
  /** Argo CD's message names its cluster or its project. */
  isBlamed: boolean;
}

/**
 * Argo CD says why it left an Application out, but not which. These are the candidates, as far as the set itself
 * shows them: other generators get their parameters from elsewhere.
 */
export function listedIn(set: unknown, cause: string): Listed[] {
  const words = new Set(cause.split(/[\s"]+/));
  const project = /references project (\S+)/.exec(cause)?.[1];
  return listAt(set, ['spec', 'generators']).flatMap((generator) => {
    const values = (...path: string[]): (string | undefined)[] => render(set, generator, path);
    const [projects, servers, clusters] = [
      values('spec', 'project'),
      values('spec', 'destination', 'server'),
      values('spec', 'destination', 'name'),
    ];
    return values('metadata', 'name').flatMap((name, index) => {
      const cluster = servers[index] || clusters[index];
      const isBlamed = project === undefined ? Boolean(cluster && words.has(cluster)) : projects[index] === project;
      return name === undefined ? [] : [{ name, isBlamed }];
    });
  });
}

/** One field of the template for each element, so that it does not matter what the others hold. */
function render(set: unknown, generator: unknown, path: string[]): (string | undefined)[] {
  const list = valueAt(generator, ['list']);
  if (!isMapping(generator) || !isMapping(list)) return [];
  const value = textAt(list, ['template', ...path]) || textAt(set, ['spec', 'template', ...path]);
  const spec = { generators: [{ ...generator, list: { ...list, template: undefined } }], template: { value } };
  try {
    const isGo = flagAt(set, ['spec', 'goTemplate']) ?? false;
    return expandLists(spec, isGo, () => false).map((rendered) => textAt(rendered, ['value']));
  } catch (error) {
    if (error instanceof Obstacle) return [];
    throw error;
  }
}
