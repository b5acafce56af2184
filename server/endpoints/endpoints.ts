import type { Answer, CheckRequest } from '../engine/model/check-request';
import type { Attempt, Delivery, Notification } from './notification';

/** All that the backend does to the services that the operator has named. Each call ends in time, and never rejects. */
export interface Endpoints {
  /** Another object whenever the names have changed. */
  readonly names: ReadonlySet<string>;
  /** Has the listener called when they have. */
  onNames?(listener: () => void): void;
  /** Asks a check once. */
  ask(request: CheckRequest): Promise<Answer>;
  /** Sends a notification once. */
  tell(endpoint: string, notification: Notification): Promise<Attempt>;
  /** Hears once of each notification, when it will not be sent again. */
  countDelivery?(endpoint: string, delivery: Delivery): void;
  /** The first line of a commit's message, if an endpoint serves its repository and answers. */
  subjectOf?(repoURL: string, commit: string): Promise<string | undefined>;
}
