import * as z from 'zod';

/** `status.notifications` of a WaveScope. It says what has been told; what there is to tell is in the other records. */

const stop = z.object({
  action: z.enum(['pause', 'hold']),
  lane: z.string().optional(),
  wave: z.number().optional(),
  application: z.string().optional(),
});

const edit = stop.extend({
  action: z.enum(['pause', 'resume', 'hold', 'release']),
  /** Counts them, so that one that is found again after a crash is known for the same. */
  number: z.int(),
  at: z.iso.datetime(),
});

/** Every field is a list, so that a merge patch leaves nothing of the record before. */
export const notificationRecord = z.object({
  /** The keys of all that has been given to the endpoints to send. */
  seen: z.array(z.string()),
  /** Those that have yet to arrive. */
  waiting: z.array(z.object({ endpoint: z.string(), keys: z.array(z.string()) })),
  /** The pauses and holds that stood. */
  stops: z.array(stop),
  /** The newest changes to them that no action explains, such as those made with kubectl. */
  edits: z.array(edit),
});

export type Stop = z.infer<typeof stop>;
export type Edit = z.infer<typeof edit>;
export type NotificationRecord = z.infer<typeof notificationRecord>;
