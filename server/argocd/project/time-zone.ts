/** How many milliseconds a zone's clocks are ahead of UTC at an instant. */
export type Zone = (time: number) => number;

export const UTC: Zone = () => 0;

/** Intl knows more abbreviations, such as PST and IST, than the time zone database that Go reads. */
const ABBREVIATIONS = /^(CET|EET|EST|GMT|HST|MET|MST|PRC|ROC|ROK|UCT|WET)$/;

/** Making a formatter is slow, and the names that pass are few. */
const zones = new Map<string, Zone>();

/** The zone that Go's `time.LoadLocation` finds under this name, taking Argo CD's own zone to be UTC. */
export function zoneNamed(name: string): Zone | undefined {
  if (name === '' || name === 'UTC' || name === 'Local') return UTC;
  if (!/^[A-Z][\w+-]*(\/[A-Z][\w+-]*)*$/.test(name) || (name.length === 3 && !ABBREVIATIONS.test(name)))
    return undefined;
  const zone = zones.get(name) ?? load(name);
  if (zone) zones.set(name, zone);
  return zone;
}

function load(timeZone: string): Zone | undefined {
  let format: Intl.DateTimeFormat;
  try {
    format = new Intl.DateTimeFormat('en-US', { timeZone, timeZoneName: 'longOffset' });
  } catch {
    return undefined;
  }
  // Intl forgives the wrong case, and Go does not.
  const proper = format.resolvedOptions().timeZone;
  if (proper !== timeZone && proper.toLowerCase() === timeZone.toLowerCase()) return undefined;
  return (time) => {
    const [, sign, hours = 0, minutes = 0] = /GMT([+-])(\d+):(\d+)/.exec(format.format(time)) ?? [];
    return (sign === '-' ? -1 : 1) * (Number(hours) * 60 + Number(minutes)) * 60_000;
  };
}

/** `until`, or the instant before it at which the zone's offset changes. Sound only for spans with one change. */
export function sameOffsetUntil(zone: Zone, from: number, until: number): number {
  const offset = zone(from);
  if (zone(until) === offset) return until;
  let [same, changed] = [from, until];
  while (changed - same > 1) {
    const middle = Math.floor((same + changed) / 2);
    if (zone(middle) === offset) same = middle;
    else changed = middle;
  }
  return changed;
}
