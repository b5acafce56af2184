import { escaped } from '../config/diagnostics';

/** Characters that move the cursor, start an escape sequence or reorder a line. */
const UNPRINTABLE = /[\p{Cc}\p{Zl}\p{Zp}\p{Bidi_Control}]/gu;

/** One line that a terminal shows and does not obey. The escapes are also those of JSON. */
export function printable(line: string): string {
  return line.replace(UNPRINTABLE, escaped);
}
