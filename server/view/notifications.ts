/** The body of a POST to each endpoint in `notify`. A Slack-style incoming webhook shows `text`. */
export interface Notification {
  event: 'started' | 'waitingForApproval' | 'failed' | 'rolledBack' | 'succeeded';
  text: string;
  namespace: string;
  set: string;
  rollout: string;
}
