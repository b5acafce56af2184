# Examples: set the thresholds by how long your own waves take.
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: argocd-waves
  labels:
    app.kubernetes.io/name: argocd-waves
spec:
  groups:
    - name: argocd-waves.backend
      rules:
        - alert: WavesNoLeader
          expr: max by (namespace) (argocd_waves_leader) == 0 or absent(argocd_waves_leader)
          for: 5m
          labels: { severity: critical }
          annotations:
            summary: No replica of argocd-waves leads, so no managed set is being synced.
        - alert: WavesReplicaNotReady
          expr: max by (namespace, pod) (argocd_waves_ready) == 0
          for: 10m
          labels: { severity: warning }
          annotations:
            summary: '{{ $labels.pod }} is not ready. Its log has the cause.'
        - alert: WavesLeaderFlapping
          expr: sum by (namespace) (increase(argocd_waves_leader_terms_total[30m])) > 5
          labels: { severity: warning }
          annotations:
            summary: The Lease of argocd-waves was taken more than five times in half an hour.
        # 404 and 409 are ordinary answers.
        - alert: WavesKubernetesErrors
          expr: |
            sum by (namespace) (rate(argocd_waves_kubernetes_requests_total{code=~"none|401|403|429|5.."}[5m]))
              / sum by (namespace) (rate(argocd_waves_kubernetes_requests_total[5m])) > 0.1
          for: 15m
          labels: { severity: warning }
          annotations:
            summary: Over a tenth of the requests from argocd-waves to the Kubernetes API fail.
        - alert: WavesApiErrors
          expr: |
            sum by (namespace) (rate(argocd_waves_http_requests_total{code=~"5.."}[5m]))
              / sum by (namespace) (rate(argocd_waves_http_requests_total[5m])) > 0.1
          for: 15m
          labels: { severity: warning }
          annotations:
            summary: Over a tenth of the requests to argocd-waves fail.
        - alert: WavesCheckErrors
          expr: |
            sum by (namespace, endpoint) (rate(argocd_waves_check_answers_total{outcome="error"}[5m]))
              / sum by (namespace, endpoint) (rate(argocd_waves_check_answers_total[5m])) > 0.5
          for: 10m
          labels: { severity: warning }
          annotations:
            summary: Most checks at the endpoint {{ $labels.endpoint }} get no usable answer.
        - alert: WavesNotificationsLost
          expr: sum by (namespace, endpoint) (increase(argocd_waves_notifications_total{outcome=~"failed|dropped"}[1h])) > 0
          labels: { severity: warning }
          annotations:
            summary: A notification did not reach the endpoint {{ $labels.endpoint }}. The log has the cause.
        - alert: WavesNotificationsWaiting
          expr: max by (namespace, set_namespace, set, endpoint) (argocd_waves_notifications_waiting) > 0
          for: 15m
          labels: { severity: warning }
          annotations:
            summary: The endpoint {{ $labels.endpoint }} is down or misspelt, and is not told of {{ $labels.set }}.
        - alert: WavesEndpointsFileInvalid
          expr: min by (namespace) (argocd_waves_endpoints_file_valid) == 0
          for: 5m
          labels: { severity: warning }
          annotations:
            summary: The endpoints file has a mistake, and no replica can start. The log has the line.
    # These drop the labels `reason` and `pod`, whose every change would otherwise start the alert anew.
    - name: argocd-waves.sets
      rules:
        # A rollback pauses its set even if it fails, and then only the counter tells of the failure.
        - alert: WavesRolloutFailed
          expr: |
            max by (namespace, set_namespace, set) (argocd_waves_set_since_timestamp_seconds{phase="Failed"})
              or sum by (namespace, set_namespace, set) (increase(argocd_waves_rollouts_total{outcome="Failed"}[1h])) > 0
              and max by (namespace, set_namespace, set) (argocd_waves_set_since_timestamp_seconds{phase=~"RollingBack|Paused"})
          labels: { severity: warning }
          annotations:
            summary: A rollout or rollback of {{ $labels.set_namespace }}/{{ $labels.set }} failed.
        - alert: WavesRolledBack
          expr: sum by (namespace, set_namespace, set) (increase(argocd_waves_rollouts_total{outcome="RolledBack"}[1h])) > 0
          labels: { severity: warning }
          annotations:
            summary: '{{ $labels.set_namespace }}/{{ $labels.set }} was rolled back, which has paused it.'
        # A bake ends by the clock, however long it is.
        - alert: WavesWaveSlow
          expr: |
            time() - max by (namespace, set_namespace, set, lane) (
              argocd_waves_set_since_timestamp_seconds{phase=~"Preparing|Running|RollingBack", reason!="Baking"}
            ) > 2 * 3600
          # A wave that waited long for its approval, or has baked, is old already.
          for: 30m
          labels: { severity: warning }
          annotations:
            summary: A rollout of {{ $labels.set_namespace }}/{{ $labels.set }} has not advanced a wave in two hours.
        # After a rollback the set is paused, and its phase says how the rollback ended.
        - alert: WavesSetWaiting
          expr: |
            time() - max by (namespace, set_namespace, set, lane) (
              argocd_waves_set_since_timestamp_seconds{phase=~"Waiting|Paused"}
            ) > 24 * 3600
              or time() - max by (namespace, set_namespace, set, lane) (argocd_waves_set_since_timestamp_seconds) > 24 * 3600
              and max by (namespace, set_namespace, set, lane) (argocd_waves_paused) == 1
          labels: { severity: info }
          annotations:
            summary: '{{ $labels.set_namespace }}/{{ $labels.set }} waits or is paused, and has not advanced in a day.'
        # The look back bridges a change of leader.
        - alert: WavesSetPartlyStopped
          expr: |
            max by (namespace, set_namespace, set) (max_over_time(argocd_waves_held_applications[5m])) > 0
              or max by (namespace, set_namespace, set) (max_over_time(argocd_waves_pinned_waves[5m])) > 0
              or max by (namespace, set_namespace, set) (max_over_time(argocd_waves_paused_waves[5m])) > 0
          for: 24h
          labels: { severity: info }
          annotations:
            summary: '{{ $labels.set_namespace }}/{{ $labels.set }} has had a hold, a pin or a paused wave for a day.'
        - alert: WavesSetInvalid
          expr: max by (namespace, set_namespace, set) (argocd_waves_set_since_timestamp_seconds{phase="Invalid"})
          for: 15m
          labels: { severity: warning }
          annotations:
            summary: The configuration of {{ $labels.set_namespace }}/{{ $labels.set }} is invalid, so nothing starts.
        - alert: WavesSetBackendError
          expr: max by (namespace, set_namespace, set) (argocd_waves_set_since_timestamp_seconds{reason="BackendError"})
          for: 10m
          labels: { severity: warning }
          annotations:
            summary: The records of {{ $labels.set_namespace }}/{{ $labels.set }} cannot be read or written.
