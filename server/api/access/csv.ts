/** A field, quoted or not, and the comma after it. Space before a field is dropped; space after it is part of it. */
const FIELD = /\p{White_Space}*(?!\p{White_Space})(?:"((?:[^"]|"")*)"|([^",]*))(,|$)/uy;

/** The fields of one line as Go's CSV reader splits it, or undefined if a quotation mark is out of place. */
export function fieldsOf(line: string): string[] | undefined {
  const field = new RegExp(FIELD);
  const fields: string[] = [];
  for (let match = field.exec(line); match; match = field.exec(line)) {
    const [, quoted, plain = '', comma] = match;
    fields.push(quoted?.replaceAll('""', '"') ?? plain);
    if (!comma) return fields;
  }
  return undefined;
}

/** Go's idea of space. `trim` would also drop a byte order mark, which to Argo CD makes the line invalid. */
export function trimSpace(line: string): string {
  return /\P{White_Space}(?:.*\P{White_Space})?/su.exec(line)?.[0] ?? '';
}
