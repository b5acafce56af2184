import type { Notification } from '../engine/history/notifications';
import type { Answer, CheckRequest } from '../engine/model/check-request';

/** All that the backend does to the services that the operator has named. */
export interface Endpoints {
  readonly names: ReadonlySet<string>;
  /** Asks a check once. It ends within a bounded time, and never rejects. */
  ask(request: CheckRequest): Promise<Answer>;
  /** Returns at once, and delivers as well as it can. */
  tell(endpoint: string, notification: Notification): void;
}
