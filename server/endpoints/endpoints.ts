import type { Answer, Inquiry } from '../rollout/inquiry';
import type { Notification } from '../view/notifications';

/** All that the backend does to the services that the operator has named. */
export interface Endpoints {
  readonly names: ReadonlySet<string>;
  /** Asks a check once. It ends within a bounded time, and never rejects. */
  ask(inquiry: Inquiry): Promise<Answer>;
  /** Returns at once, and delivers as well as it can. */
  tell(endpoint: string, notification: Notification): void;
}
