import { printable } from './printable';

const COLOURS = { bold: 1, dim: 2, red: 31, green: 32, yellow: 33, blue: 34 } as const;

export type Colour = keyof typeof COLOURS;
export type Span = string | { text: string; colour: Colour | undefined };
export type Line = Span[];

export type Environment = Readonly<Record<string, string | undefined>>;

export interface Stream {
  write(text: string): unknown;
  isTTY?: boolean;
  columns?: number;
  rows?: number;
}

/** Every token of Argo CD's is a JWT. One can turn up in a message by way of a mistyped flag or a gateway's error. */
export function withoutTokens(text: string): string {
  return text.replace(/eyJ[\w-]+\.[\w-]+\.[\w-]*/g, '<token>');
}

export function shown(text: string): string {
  // A large plan has some 100,000 cells, nearly all of them plain.
  return /[^ -~]|eyJ/.test(text) ? printable(withoutTokens(text)) : text;
}

/** All that the commands print passes through here, so no text from a cluster or a person acts as a control code. */
export class Terminal {
  /** Whether it can be drawn over. Some CI systems pose as a terminal, and keep every frame. */
  readonly isLive: boolean;
  private readonly hasColour: boolean;
  private drawn = 0;

  constructor(
    private readonly stream: Stream,
    env: Environment,
  ) {
    const isTerminal = stream.isTTY === true && env.TERM !== 'dumb';
    this.isLive = isTerminal && !env.CI;
    this.hasColour = isTerminal && !env.NO_COLOR;
  }

  get columns(): number {
    return this.stream.columns || 80;
  }

  /** A frame that is higher than this would scroll, and could not be taken back. */
  get rows(): number {
    return Math.max(1, (this.stream.rows || 24) - 1);
  }

  print(lines: readonly Line[]): void {
    this.stream.write(this.erase() + this.render(lines));
  }

  printJson(value: object): void {
    this.print(
      JSON.stringify(value, undefined, 2)
        .split('\n')
        .map((line) => [line]),
    );
  }

  /** Shows lines until the next are drawn or printed. Wide characters may still overflow, so wrapping is off too. */
  draw(lines: readonly Line[]): void {
    const frame = lines.slice(0, this.rows).map((line) => clipped(line, this.columns));
    this.stream.write(`${this.erase()}\x1b[?7l${this.render(frame)}\x1b[?7h`);
    this.drawn = frame.length;
  }

  private erase(): string {
    const rows = this.drawn;
    this.drawn = 0;
    return rows > 0 ? `\r\x1b[${rows}A\x1b[J` : '';
  }

  private render(lines: readonly Line[]): string {
    const paint = (span: Span): string => {
      if (typeof span === 'string') return shown(span);
      const { text, colour } = span;
      return this.hasColour && colour && text ? `\x1b[${COLOURS[colour]}m${shown(text)}\x1b[0m` : shown(text);
    };
    return lines.map((line) => `${line.map(paint).join('').trimEnd()}\n`).join('');
  }
}

function clipped(line: Line, columns: number): Line {
  let room = columns - 1;
  return line.map((span) => {
    const { text, colour } = typeof span === 'string' ? { text: span, colour: undefined } : span;
    const characters = Array.from(shown(text));
    const kept = characters.length <= room ? characters : room < 0 ? [] : [...characters.slice(0, room), '…'];
    room -= characters.length;
    return { text: kept.join(''), colour };
  });
}

/** Pads each cell but the last of its row to the width of its column. */
export function table(rows: readonly Line[], indent = ''): Line[] {
  const widthOf = (cell: Span): number => shown(typeof cell === 'string' ? cell : cell.text).length;
  const widths: number[] = [];
  for (const row of rows) {
    row.slice(0, -1).forEach((cell, column) => (widths[column] = Math.max(widths[column] ?? 0, widthOf(cell))));
  }
  const padded = (cell: Span, column: number): Line => [cell, ' '.repeat((widths[column] ?? 0) - widthOf(cell) + 2)];
  return rows.map((row) => [indent, ...row.slice(0, -1).flatMap(padded), ...row.slice(-1)]);
}
