import type { CheckView, WaveView } from '../../contract/set-view';
import { hasEnded, type CheckRecord, type FrozenRollout } from '../../engine/model/rollout';
import type { WaveSettings } from '../../plan/placement/plan';

const timestamp = (time: number): string => new Date(time).toISOString();

export function idleChecks(settings: WaveSettings): CheckView[] {
  return checksOf(settings, []);
}

/** A wave's gates as a rollout has met them. `wave` is an index into its plan. */
export function gatesOf(rollout: FrozenRollout, wave: number): Pick<WaveView, 'checks' | 'bakeEndsAt'> {
  const { plan, bakingSince, checks } = rollout;
  const settings = plan.waves[wave];
  if (!settings) return { checks: [] };
  const isBaking = wave === rollout.wave && bakingSince !== undefined && settings.bake > 0 && !hasEnded(rollout);
  return {
    checks: checksOf(
      settings,
      checks.filter((record) => record.wave === wave),
    ),
    bakeEndsAt: isBaking ? timestamp(bakingSince + settings.bake) : undefined,
  };
}

function checksOf(settings: WaveSettings, records: readonly CheckRecord[]): CheckView[] {
  return (['before', 'after'] as const).flatMap((when) =>
    settings[when].map((check, index): CheckView => {
      const { kind, endpoint, failureLimit } = check;
      const record = records.find((other) => other.when === when && other.index === index);
      const last = record?.last;
      return {
        when,
        kind,
        endpoint,
        ...(check.kind === 'prometheus' && { query: check.query, min: check.min, max: check.max }),
        failureLimit,
        state: record?.state ?? 'idle',
        failures: record?.failures ?? 0,
        last: last && { at: timestamp(last.askedAt), outcome: last.outcome, text: last.text },
      };
    }),
  );
}
