apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: argocd-waves-job-events
  labels:
    app.kubernetes.io/name: argocd-waves
rules:
  - apiGroups: ['']
    resources: [events]
    verbs: [list]
