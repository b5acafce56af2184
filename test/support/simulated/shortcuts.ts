import { inspect, isDeepStrictEqual } from 'node:util';
import { Stepper } from '../../../server/controller/stepper';
import { step, type Step } from '../../../server/rollout/step';

/** From now on, holds each step that takes a shortcut against the step over all members. */
export function auditShortcuts() {
  const audit = { differences: [] as string[], cruising: 0, atRest: 0, stop: () => (Stepper.prototype.next = next) };
  const { next } = Stepper.prototype;
  Stepper.prototype.next = function (situation, scratch, receipts, takeChanged) {
    const { shortcut } = this;
    // First, because a shortcut writes in the scratch.
    const whole = shortcut && step(situation, scratch, receipts);
    const short = next.call(this, situation, scratch, receipts, takeChanged);
    if (!shortcut || typeof short === 'number' || this.shortcut !== shortcut) return short;
    audit[short.rollout ? 'cruising' : 'atRest'] += 1;

    const partsOf = ({ rollout, actions, inquiries, pause, isThrottled, scratch, report }: Step) => ({
      ...{ ...rollout, actions, inquiries, pause, isThrottled, ...scratch },
      newerChange: report?.newerChange,
      notes: [...situation.members.keys()].map((uid) => report?.notes.get(uid)),
    });
    const [wanted, found] = [partsOf(whole), partsOf(short)];
    for (const part of Object.keys({ ...wanted, ...found })) {
      if (isDeepStrictEqual(found[part], wanted[part])) continue;
      const [one, other] = [found[part], wanted[part]].map((value) => inspect(value, { depth: 3 }));
      audit.differences.push(`A shortcut gave ${part} as ${one}, and a whole step as ${other}`);
    }
    if (short.wakeAt > whole.wakeAt) audit.differences.push(`A shortcut wakes ${short.wakeAt - whole.wakeAt} ms late`);
    return short;
  };
  return audit;
}
