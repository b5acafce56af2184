import { Tokenizer, TokenParser } from '@streamparser/json';

/** A value, and where it stands in the text, with the white space before it. */
export interface JsonValue {
  value: unknown;
  start: number;
  end: number;
}

/**
 * One JSON object or list, or several in a row as `jq` prints them; undefined for any other text.
 * A number stays the text that was written, so that the label value `1.10` is not 1.1.
 */
export function jsonSeries(text: string, parseNumber: (written: string) => unknown = String): JsonValue[] | undefined {
  const bytes = Buffer.from(text);
  const tokenizer = new Tokenizer({ separator: '' });
  Object.assign(tokenizer, { parseNumber });
  // Its own decoder drops a U+FEFF from the start of a string.
  Object.assign(tokenizer['bufferedString'] as object, { decoder: new TextDecoder('utf-8', { ignoreBOM: true }) });
  const parser = new TokenParser({ separator: '', paths: ['$'] });
  const series: JsonValue[] = [];
  // The tokenizer counts bytes, not characters.
  let [firstByte, lastByte] = [0, 0];
  tokenizer.onToken = (token) => {
    lastByte = token.offset;
    parser.write(token);
  };
  parser.onValue = ({ value }) => {
    if (typeof value !== 'object' || value === null) throw new Error('not an object or a list');
    const start = series.at(-1)?.end ?? 0;
    series.push({ value, start, end: start + bytes.toString('utf8', firstByte, lastByte + 1).length });
    firstByte = lastByte + 1;
  };
  try {
    tokenizer.write(bytes);
    tokenizer.end();
    parser.end();
  } catch {
    return undefined;
  }
  return series.length > 0 ? series : undefined;
}
