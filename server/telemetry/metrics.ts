import { collectDefaultMetrics, Counter, Gauge, Histogram, Registry } from 'prom-client';
import { DELIVERIES, type Delivery } from '../endpoints/notification';
import type { Milestone } from '../engine/history/milestones';
import type { Answer } from '../engine/model/check-request';
import type { SetStanding } from '../engine/standing';
import type { Ref } from '../kube/cluster';

const OUTCOMES = ['Succeeded', 'Incomplete', 'Failed', 'Aborted', 'Superseded', 'RolledBack', 'Promoted'];
const ANSWERS: Answer['outcome'][] = ['pass', 'fail', 'pending', 'error'];
const STOPS = ['paused', 'held', 'pausedWaves', 'pinnedWaves'] as const;
const WAVE_SECONDS = [5, 15, 60, 180, 600, 1800, 3600, 4 * 3600, 24 * 3600];

/** Prometheus puts the pod's own `namespace` on every series. */
const SET_LABELS = ['set_namespace', 'set'] as const;

/** What is read at each scrape. */
export interface Readings {
  isReady: boolean;
  isLeading: boolean;
  /** Empty unless this replica leads. */
  sets: SetStanding[];
}

export interface Scrape {
  contentType: string;
  text: string;
}

/** docs/reference/metrics.md lists these. */
export class Metrics {
  private readonly registry = new Registry();
  private readonly registers = [this.registry];

  private readonly ready = this.gauge('argocd_waves_ready', '1 while every watch is up.');
  private readonly leader = this.gauge('argocd_waves_leader', '1 while this replica leads.');
  private readonly since = this.gauge(
    'argocd_waves_set_since_timestamp_seconds',
    'The state of each managed set or lane, and when its present wave or state began.',
    [...SET_LABELS, 'lane', 'phase', 'reason'],
  );
  private readonly open = this.gauge('argocd_waves_open_rollouts', 'How many each managed set or lane has in flight.', [
    ...SET_LABELS,
    'lane',
  ]);
  private readonly stops = {
    paused: this.laneGauge('argocd_waves_paused', '1 while a managed set or lane is paused, whatever its phase.'),
    held: this.laneGauge('argocd_waves_held_applications', 'How many of its Applications are held.'),
    pausedWaves: this.laneGauge('argocd_waves_paused_waves', 'How many of its waves are paused.'),
    pinnedWaves: this.laneGauge('argocd_waves_pinned_waves', 'How many of its waves a promotion has pinned.'),
  };
  private readonly undelivered = this.gauge(
    'argocd_waves_notifications_waiting',
    'Notifications that have yet to reach an endpoint.',
    [...SET_LABELS, 'endpoint'],
  );
  private readonly endpointsValid = this.gauge(
    'argocd_waves_endpoints_file_valid',
    '0 while the endpoints file has a mistake, and the endpoints stay as they were.',
  );
  private readonly terms = this.counter('argocd_waves_leader_terms_total', 'Times that this replica began to lead.');
  private readonly rollouts = this.counter('argocd_waves_rollouts_total', 'Rollouts that have ended.', [
    ...SET_LABELS,
    'outcome',
  ]);
  private readonly kubernetesRequests = this.counter(
    'argocd_waves_kubernetes_requests_total',
    'Requests to the Kubernetes API. The code is none if no answer came.',
    ['method', 'code'],
  );
  private readonly httpRequests = this.counter('argocd_waves_http_requests_total', "Requests to the backend's API.", [
    'method',
    'code',
  ]);
  private readonly checkAnswers = this.counter('argocd_waves_check_answers_total', 'Times that a check was asked.', [
    'endpoint',
    'outcome',
  ]);
  private readonly notifications = this.counter(
    'argocd_waves_notifications_total',
    'Notifications, by what became of them in the end.',
    ['endpoint', 'outcome'],
  );
  private readonly waves = new Histogram({
    name: 'argocd_waves_wave_duration_seconds',
    help: 'From the end of the wave before until a wave has passed, with its waits.',
    labelNames: [...SET_LABELS, 'wave'],
    buckets: WAVE_SECONDS,
    registers: this.registers,
  });

  constructor() {
    collectDefaultMetrics({ register: this.registry });
  }

  countTerm(): void {
    this.terms.inc();
  }

  countKubernetesRequest(method: string, status: number | undefined): void {
    this.kubernetesRequests.inc({ method, code: status ?? 'none' });
  }

  countHttpRequest(method: string, status: number): void {
    this.httpRequests.inc({ method, code: status });
  }

  /** Prometheus sees no increase in a series that begins at 1. */
  expectEndpoints(names: Iterable<string>, isFileValid = true): void {
    this.endpointsValid.set(Number(isFileValid));
    for (const endpoint of names) {
      for (const outcome of ANSWERS) this.checkAnswers.inc({ endpoint, outcome }, 0);
      for (const outcome of DELIVERIES) this.notifications.inc({ endpoint, outcome }, 0);
    }
  }

  countCheckAnswer(endpoint: string, outcome: Answer['outcome']): void {
    this.checkAnswers.inc({ endpoint, outcome });
  }

  countNotification(endpoint: string, outcome: Delivery): void {
    this.notifications.inc({ endpoint, outcome });
  }

  countMilestone(set: Ref, { outcome, wave }: Milestone): void {
    if (outcome) this.rollouts.inc({ ...labelsOf(set), outcome });
    if (wave) this.waves.observe({ ...labelsOf(set), wave: wave.name }, wave.seconds);
  }

  async scrape({ isReady, isLeading, sets }: Readings): Promise<Scrape> {
    this.ready.set(Number(isReady));
    this.leader.set(Number(isLeading));
    for (const gauge of [this.since, this.open, this.undelivered, ...Object.values(this.stops)]) gauge.reset();
    for (const set of sets) {
      const labels = { ...labelsOf(set), ...(set.lane && { lane: set.lane }) };
      this.since.set({ ...labels, phase: set.phase, reason: set.code }, set.since / 1000);
      this.open.set(labels, set.open);
      for (const stop of STOPS) this.stops[stop].set(labels, set.stops[stop]);
      for (const [endpoint, count] of set.undelivered) this.undelivered.set({ ...labelsOf(set), endpoint }, count);
      // Prometheus sees no increase in a series that begins at 1.
      for (const outcome of OUTCOMES) this.rollouts.inc({ ...labelsOf(set), outcome }, 0);
    }
    return { contentType: this.registry.contentType, text: await this.registry.metrics() };
  }

  private gauge(name: string, help: string, labelNames: string[] = []): Gauge {
    return new Gauge({ name, help, labelNames, registers: this.registers });
  }

  private laneGauge(name: string, help: string): Gauge {
    return this.gauge(name, help, [...SET_LABELS, 'lane']);
  }

  private counter(name: string, help: string, labelNames: string[] = []): Counter {
    return new Counter({ name, help, labelNames, registers: this.registers });
  }
}

function labelsOf({ namespace, name }: Ref): Record<(typeof SET_LABELS)[number], string> {
  return { set_namespace: namespace, set: name };
}
