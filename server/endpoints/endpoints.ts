import type { Answer, CheckRequest } from '../engine/model/check-request';
import type { Attempt, Delivery, Notification } from './notification';

/** All that the backend does to the services that the operator has named. Each call ends in time, and never rejects. */
export interface Endpoints {
  /** Another object whenever the names, or their projects, have changed. */
  readonly names: ReadonlySet<string>;
  /** Has the listener called when they have. */
  onNames?(listener: () => void): void;
  /** Whether the operator has meant an endpoint for this project, or with none for every project. Without it, all are. */
  isFor?(endpoint: string, project: string | undefined): boolean;
  /** Asks a check once. */
  ask(request: CheckRequest): Promise<Answer>;
  /** Sends a notification once. */
  tell(endpoint: string, notification: Notification): Promise<Attempt>;
  /** Hears once of each notification, when it will not be sent again. */
  countDelivery?(endpoint: string, delivery: Delivery): void;
  /** The first line of a commit's message, if an endpoint that may be used serves its repository and answers. */
  subjectOf?(repoURL: string, commit: string, mayUse?: (endpoint: string) => boolean): Promise<string | undefined>;
}
