apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: argocd-waves-job-events
  labels:
    app.kubernetes.io/name: argocd-waves
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: argocd-waves-job-events
subjects:
  # Kustomize adds the namespace of the ServiceAccount.
  - kind: ServiceAccount
    name: argocd-waves
