apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: argocd-waves-cluster-secrets
  labels:
    app.kubernetes.io/name: argocd-waves
rules:
  - apiGroups: ['']
    resources: [secrets]
    # No Secret can have this name. Replace it, and never leave the list empty, which would mean every Secret.
    resourceNames: [NONE]
    verbs: [list, watch]
