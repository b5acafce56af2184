import { UTC, zoneNamed, type Zone } from './time-zone';

// Sync windows use the dialect of robfig/cron, which JavaScript's cron libraries do not speak: it has no 7 for
// Sunday, no L and no @daily, it has a CRON_TZ prefix, and it has its own rule for joining the two day fields.

const MINUTE = 60_000;
const HOUR = 60 * MINUTE;
const YEARS_SEARCHED = 5;

interface Field {
  values: ReadonlySet<number>;
  /** Written as `*` or `?`, with no step above 1. */
  any: boolean;
}

export interface Schedule {
  minute: Field;
  hour: Field;
  day: Field;
  month: Field;
  weekday: Field;
  zone: Zone;
}

export function parseSchedule(text: string): Schedule | undefined {
  const [, zoneName = '', rest = text] = /^(?:CRON_)?TZ=([^ ]*) (.*)$/s.exec(text) ?? [];
  const zone = zoneNamed(zoneName);
  const fields = rest.trim().split(/\s+/);
  const minute = parseField(fields[0], 0, 59);
  const hour = parseField(fields[1], 0, 23);
  const day = parseField(fields[2], 1, 31);
  const month = parseField(fields[3], 1, 12, 'jan feb mar apr may jun jul aug sep oct nov dec'.split(' '));
  const weekday = parseField(fields[4], 0, 6, 'sun mon tue wed thu fri sat'.split(' '));
  if (fields.length !== 5 || !zone || !minute || !hour || !day || !month || !weekday) return undefined;
  return { minute, hour, day, month, weekday, zone };
}

function parseField(text: string | undefined, least: number, most: number, names: string[] = []): Field | undefined {
  const numberOf = (word: string): number => (/^\+?\d+$/.test(word) ? Number(word) : NaN);
  const valueOf = (word: string): number =>
    names.includes(word.toLowerCase()) ? least + names.indexOf(word.toLowerCase()) : numberOf(word);

  const field = { values: new Set<number>(), any: false };
  for (const term of text?.split(',').filter(Boolean) ?? []) {
    const [range = '', stepText, ...moreSteps] = term.split('/');
    const [low = '', high, ...moreBounds] = range.split('-');
    const star = low === '*' || low === '?';
    const step = numberOf(stepText ?? '1');
    const first = star ? least : valueOf(low);
    const last = star || (high === undefined && stepText !== undefined) ? most : valueOf(high ?? low);
    const wellFormed = moreSteps.length === 0 && (star || moreBounds.length === 0);
    if (!(wellFormed && least <= first && first <= last && last <= most && step > 0)) return undefined;
    for (let value = first; value <= last; value += step) field.values.add(value);
    field.any ||= star && step === 1;
  }
  return field;
}

/** The first start after a time, or undefined if there is none in the five years that robfig/cron searches. */
export function nextStart(schedule: Schedule, after: number): number | undefined {
  const { zone } = schedule;
  const lastYear = new Date(after + zone(after)).getUTCFullYear() + YEARS_SEARCHED;
  // Where clocks change, a day may be shorter than it looks, so its last hours are taken one by one.
  const margin = zone === UTC ? 0 : 2;
  for (let time = (Math.floor(after / MINUTE) + 1) * MINUTE; ;) {
    const clock = new Date(time + zone(time));
    if (clock.getUTCFullYear() > lastYear) return undefined;
    const toNextHour = HOUR - clock.getUTCMinutes() * MINUTE;
    if (!startsOnDay(schedule, clock)) time += toNextHour + Math.max(0, 23 - margin - clock.getUTCHours()) * HOUR;
    else if (!schedule.hour.values.has(clock.getUTCHours())) time += toNextHour;
    else if (!schedule.minute.values.has(clock.getUTCMinutes())) time += MINUTE;
    else return time;
  }
}

function startsOnDay({ month, day, weekday }: Schedule, clock: Date): boolean {
  if (!month.values.has(clock.getUTCMonth() + 1)) return false;
  const onDay = day.values.has(clock.getUTCDate());
  const onWeekday = weekday.values.has(clock.getUTCDay());
  return day.any || weekday.any ? onDay && onWeekday : onDay || onWeekday;
}
