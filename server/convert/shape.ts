import * as z from 'zod';
import { spelt, valueAt, type Path } from '../common/fields';
import { quoted } from '../config/diagnostics';
import { refusal, type Finding } from './translation';

/** The shapes that the other tools' CRDs allow. Read leniently, a slip in one would select every Application. */

const scalar = z.union([z.string(), z.number(), z.boolean()]);
const fields = (shape: Record<string, z.ZodType>): z.ZodType =>
  z.strictObject(Object.fromEntries(Object.entries(shape).map(([key, type]) => [key, type.nullish()])));
const matchExpressions = z.array(fields({ key: scalar, operator: scalar, values: z.array(scalar) }));

export const stepsShape = z.array(fields({ matchExpressions, maxUpdate: scalar }));

export const stagesShape = z.array(
  fields({
    name: scalar,
    maxParallel: scalar,
    maxTargets: scalar,
    targets: fields({
      clusters: fields({ selector: fields({ matchLabels: z.record(z.string(), scalar), matchExpressions }) }),
    }),
  }),
);

export function shapeErrors(shape: z.ZodType, object: unknown, start: Path): Finding[] {
  const issues = shape.safeParse(valueAt(object, start) ?? []).error?.issues ?? [];
  return issues.map((issue) => {
    const path = [...start, ...(issue.path as Path)];
    if (issue.code === 'unrecognized_keys') {
      const [key = ''] = issue.keys;
      return refusal([...path, key], `${spelt(path)} has the unknown field ${quoted(key)}. Correct it, or remove it.`);
    }
    if (issue.code !== 'invalid_type') return refusal(path, `${spelt(path)} must be one value, and no template.`);
    return refusal(path, `${spelt(path)} must be ${issue.expected === 'array' ? 'a list' : 'a mapping'}.`);
  });
}
