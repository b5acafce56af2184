import * as z from 'zod';
import { isMapping } from '../../common/fields';
import { excerpt } from '../../common/text';
import { quoted } from '../../config/diagnostics';

// A small part of Argo CD's ApplicationSet controller. Wherever its result could differ from ours, we give none.

type Path = readonly PropertyKey[];
/** Whether the scalar at a path in the spec has no quotes, so that it may be a number or a boolean. */
type IsBare = (path: Path) => boolean;
/** The text for what stands between `{{` and `}}`. */
type Lookup = (tag: string) => string;

/** Why the Applications cannot be known from the set alone. It goes on from "because". */
export class Obstacle extends Error {}

const DEEPEST_TEMPLATE = 64;
const GO_FIELDS = /^(?:\.[A-Za-z_]\w*)+$/;
/** What kubectl, which reads YAML 1.1, takes for a boolean or a number. It ignores the underscores in a number. */
const BOOLEAN = /^(?:y|Y|n|N|[Yy]es|YES|[Nn]o|NO|[Oo]n|ON|[Oo]ff|OFF|[Tt]rue|TRUE|[Ff]alse|FALSE)$/;
const NUMBER = /^[-+]?(?:0x[\da-f]+|0o[0-7]+|0b[01]+|(?:\.\d+|\d+(?:\.\d*)?)(?:e[-+]?\d+)?|\.inf|\.nan)$/i;
/** Go prints these as they were written. A million becomes 1e+06, and 1.10 becomes 1.1. */
const PRINTED_AS_WRITTEN = /^(?:true|false|0|-?[1-9]\d{0,5})$/;

const nothing = z.strictObject({}).nullish();
/** Argo CD's own clients store this in a generator that has no template. */
const noTemplate = z
  .strictObject({
    metadata: nothing,
    spec: z.strictObject({ destination: nothing, project: z.literal('').nullish() }).nullish(),
  })
  .nullish();

/** The template, filled in for each element of a set's list generators. Throws an `Obstacle` for anything more. */
export function expandLists(spec: unknown, isGo: boolean, isBare: IsBare): unknown[] {
  const { generators, template, templatePatch } = isMapping(spec) ? spec : ({} as Record<string, unknown>);
  if (!Array.isArray(generators) || generators.length === 0) throw new Obstacle('it has no generators');
  const lists = generators.map(elementsOf);
  if (templatePatch) throw new Obstacle('it has a templatePatch');
  if (!isMapping(template)) throw new Obstacle('it has no template');

  return lists.flatMap((elements, generator) =>
    elements.map((element, index) => {
      const name = `element ${index + 1}${lists.length > 1 ? ` of generator ${generator + 1}` : ''}`;
      if (!isMapping(element)) throw new Obstacle(`${name} is not a mapping`);
      const isText = (text: string, path: Path): boolean =>
        !looksTyped(text) || !isBare(['generators', generator, 'list', 'elements', index, ...path]);
      return render(template, (isGo ? goLookup : plainLookup)({ name, fields: element, isText }));
    }),
  );
}

function elementsOf(generator: unknown): unknown[] {
  const { list, selector, ...others } = isMapping(generator) ? generator : ({} as Record<string, unknown>);
  const [other] = Object.keys(others);
  if (other !== undefined) throw new Obstacle(`it has a ${quoted(other)} generator`);
  if (!isMapping(list)) throw new Obstacle('one of its generators is empty');
  if (!nothing.safeParse(selector).success) throw new Obstacle('its list generator has a selector');
  if (list.elementsYaml) throw new Obstacle('its list generator has elementsYaml');
  if (!noTemplate.safeParse(list.template).success) throw new Obstacle('its list generator has a template of its own');
  if (!Array.isArray(list.elements)) throw new Obstacle('its list generator has no list of elements');
  return list.elements;
}

function looksTyped(text: string): boolean {
  return BOOLEAN.test(text) || NUMBER.test(text.replaceAll('_', ''));
}

interface Element {
  name: string;
  fields: Record<string, unknown>;
  isText: (text: string, path: Path) => boolean;
}

/** Without `goTemplate`, every value must be text, whether it is used or not, and only `values` may hold a mapping. */
function plainLookup({ name, fields, isText }: Element): Lookup {
  const texts = new Map<string, string>();
  const add = (path: string[], value: unknown): void => {
    const key = path.join('.');
    if (typeof value !== 'string' || !isText(value, path) || key === 'values') {
      const expected = key === 'values' ? 'a mapping' : 'text in quotes';
      throw new Obstacle(`${quoted(key)} of ${name} must be ${expected}: without goTemplate, Argo CD refuses it`);
    }
    if (texts.has(key)) throw new Obstacle(`${name} has ${quoted(key)} twice`);
    texts.set(key, value);
  };
  for (const [key, value] of Object.entries(fields)) {
    if (key !== 'values' || !isMapping(value)) add([key], value);
    else for (const [inner, each] of Object.entries(value)) add([key, inner], each);
  }
  return (tag) => {
    const text = texts.get(tag.trim());
    if (text !== undefined) return text;
    const hint = tag.trim().startsWith('.') ? ', which needs goTemplate: true' : '';
    throw new Obstacle(`${name} has no value for ${spelt(tag)}${hint}`);
  };
}

function goLookup({ name, fields, isText }: Element): Lookup {
  return (tag) => {
    const reference = tag.replace(/^[ \t\r\n]+/, '').replace(/(?<![ \t\r\n])[ \t\r\n]+$/, '');
    if (!GO_FIELDS.test(reference)) throw new Obstacle(`its template has ${spelt(tag)}, which is no plain {{.key}}`);
    const path = reference.split('.').slice(1);
    const value = path.reduce<unknown>(
      (outer, key) => (isMapping(outer) && Object.hasOwn(outer, key) ? outer[key] : undefined),
      fields,
    );
    // JSON's true and false reach us as they are.
    if (typeof value === 'boolean') return String(value);
    if (typeof value !== 'string') throw new Obstacle(`${name} has no text for ${spelt(tag)}`);
    if (PRINTED_AS_WRITTEN.test(value) || isText(value, path)) return value;
    throw new Obstacle(`${name} has ${excerpt(value, 40)} without quotes, which Argo CD may spell another way`);
  };
}

function spelt(tag: string): string {
  return quoted(`{{${tag}}}`);
}

function render(value: unknown, lookup: Lookup, depth = 0): unknown {
  if (typeof value === 'string') return substitute(value, lookup);
  if (depth > DEEPEST_TEMPLATE) throw new Obstacle('its template is nested too deeply');
  if (Array.isArray(value)) return value.map((item) => render(item, lookup, depth + 1));
  if (!isMapping(value)) return value;
  const entries = new Map<string, unknown>();
  for (const [written, inner] of Object.entries(value)) {
    const key = substitute(written, lookup);
    if (entries.has(key)) throw new Obstacle(`two keys of its template come out as ${quoted(key)}`);
    entries.set(key, render(inner, lookup, depth + 1));
  }
  return Object.fromEntries(entries);
}

function substitute(text: string, lookup: Lookup): string {
  return text.replace(/\{\{(.*?)(\}\}|$)/gs, (_whole, tag: string, end: string) => {
    if (!end) throw new Obstacle('its template has a "{{" that is not closed');
    return lookup(tag);
  });
}
