# It counts only where a RoleBinding names it.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: argocd-waves-deletion
  labels:
    app.kubernetes.io/name: argocd-waves
rules:
  - apiGroups: [argoproj.io]
    resources: [applications]
    verbs: [delete]
