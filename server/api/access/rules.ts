import { append } from '../../common/lists';
import { fieldsOf, trimSpace } from './csv';

/** A `p` line, without its subject. The first three are patterns. */
export interface Statement {
  resource: string;
  action: string;
  object: string;
  /** Anything but `allow` and `deny` loads, and has no effect. */
  effect: string;
}

/** The lines of one policy text. Users, groups and roles share one space of names. */
export interface Rules {
  statements: ReadonlyMap<string, readonly Statement[]>;
  /** From the `g` lines: the roles that each name is given. */
  roles: ReadonlyMap<string, readonly string[]>;
}

/** Why Argo CD would not load a text. It quotes nothing, so any caller may be told. */
export interface BadLine {
  line: number;
  fault: string;
}

/** The other sections of casbin's model. Argo CD loads a line that starts with one, and never uses it. */
const IDLE_SECTIONS = ['r', 'e', 'm'];

export function parseRules(text: string): Rules | BadLine {
  const statements = new Map<string, Statement[]>();
  const roles = new Map<string, string[]>();
  for (const [index, content] of text.split('\n').map(trimSpace).entries()) {
    if (content === '' || content.startsWith('#')) continue;
    const line = index + 1;
    const fields = fieldsOf(content);
    if (!fields) return { line, fault: 'a quotation mark is out of place' };
    const [kind = '', subject = '', ...rest] = fields;
    if (kind === 'p') {
      if (fields.length !== 6) return { line, fault: `a p line needs 6 fields, not ${fields.length}` };
      const [resource = '', action = '', object = '', effect = ''] = rest;
      append(statements, subject, { resource, action, object, effect });
    } else if (kind === 'g') {
      if (fields.length !== 3) return { line, fault: `a g line needs 3 fields, not ${fields.length}` };
      append(roles, subject, rest[0] ?? '');
    } else if (!IDLE_SECTIONS.includes(kind)) {
      return { line, fault: 'a line must start with p, g or #' };
    }
  }
  return { statements, roles };
}
