import { parse } from 'yaml';
import * as z from 'zod';
import type { Requirement } from '../../config/config';
import { labelOf, testFor } from '../../config/labels';
import { isLabelKey, isLabelValue } from '../../config/parse/selector';
import { identityOf, type Identity } from '../identity';
import type { KubeObject } from '../objects';
import type { Project } from './project';
import type { ProjectWindow } from './windows';

export const SETTINGS_CONFIG_MAP = 'argocd-cm';

/** One entry of `globalProjects`: the projects that the selector matches inherit from the named one. */
export interface GlobalProject {
  name: string;
  /** Absent if Kubernetes refuses the selector. */
  selector?: Requirement[];
}

/** All that we keep of argocd-cm. */
export interface ArgoSettings extends Identity {
  globalProjects: GlobalProject[];
  /** Where people reach the UI. It ends in a slash. */
  url?: string;
}

/** As Go reads a struct: in any case of its fields' names, and with the zero value for what is null or missing. */
function struct<Shape extends z.ZodRawShape>(shape: Shape): z.ZodType<z.output<z.ZodObject<Shape>>> {
  const spelt = (key: string): string =>
    Object.keys(shape).find((own) => own.toLowerCase() === key.toLowerCase()) ?? '';
  const respelt = (value: unknown): unknown =>
    typeof value === 'object' && value !== null && !Array.isArray(value)
      ? Object.fromEntries(Object.entries(value).map(([key, field]) => [spelt(key), field]))
      : (value ?? {});
  return z.preprocess(respelt, z.object(shape));
}

const text = z
  .union([z.string(), z.number(), z.boolean()])
  .nullish()
  .transform((value) => String(value ?? ''));

const labelSelector = struct({
  matchLabels: z.record(z.string(), text).nullish(),
  matchExpressions: z.array(struct({ key: text, operator: text, values: z.array(text).nullish() })).nullish(),
});

const entries = z.array(struct({ projectName: text, labelSelector }));

export function trimSettings(configMap: KubeObject & { data?: Record<string, string> }): ArgoSettings {
  const { globalProjects = '', url = '' } = configMap.data ?? {};
  return { ...identityOf(configMap), globalProjects: readGlobalProjects(globalProjects), url: readUrl(url) };
}

/** Without any user, password or query, since it is passed on. */
function readUrl(setting: string): string | undefined {
  if (!/^\s*https?:/i.test(setting) || !URL.canParse(setting)) return undefined;
  const { origin, pathname } = new URL(setting);
  return origin + pathname.replace(/\/*$/, '/');
}

/** Argo CD applies none of a setting that it cannot read. */
function readGlobalProjects(setting: string): GlobalProject[] {
  try {
    return entries
      .parse(parse(setting, { version: '1.1', uniqueKeys: false, logLevel: 'error' }))
      .map((entry) => ({ name: entry.projectName, selector: requirementsOf(entry.labelSelector) }));
  } catch {
    return [];
  }
}

function requirementsOf({ matchLabels, matchExpressions }: z.output<typeof labelSelector>): Requirement[] | undefined {
  const all = [
    ...Object.entries(matchLabels ?? {}).map(([key, value]) => ({ key, operator: 'In', values: [value] })),
    ...(matchExpressions ?? []).map(({ key, operator, values }) => ({ key, operator, values: values ?? [] })),
  ];
  return all.every(isValid) ? all : undefined;
}

function isValid(requirement: { key: string; operator: string; values: string[] }): requirement is Requirement {
  const { key, operator, values } = requirement;
  const operators = values.length > 0 ? ['In', 'NotIn'] : ['Exists', 'DoesNotExist'];
  return isLabelKey(key) && operators.includes(operator) && values.every(isLabelValue);
}

/**
 * A project's own windows, and then those that it inherits. Argo CD reads no further than the first entry with a bad
 * selector, or that matches and names a missing project. What a global project inherits itself is not passed on.
 */
export function windowsOf(
  project: Project,
  globalProjects: readonly GlobalProject[],
  projectNamed: (name: string) => Project | undefined,
): ProjectWindow[] {
  const windows: ProjectWindow[] = [...project.windows];
  for (const { name, selector } of globalProjects) {
    if (name === project.name) continue;
    if (!selector) break;
    if (!selector.every((requirement) => testFor(requirement)(labelOf(project.labels, requirement.key)))) continue;
    const global = projectNamed(name);
    if (!global) break;
    windows.push(...global.windows.map((window) => ({ ...window, globalProject: name })));
  }
  return windows;
}
