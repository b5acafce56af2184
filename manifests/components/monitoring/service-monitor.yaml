apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  name: argocd-waves
  labels:
    app.kubernetes.io/name: argocd-waves
spec:
  selector:
    matchLabels:
      app.kubernetes.io/name: argocd-waves
  endpoints:
    - port: metrics
      path: /metrics
      interval: 30s
