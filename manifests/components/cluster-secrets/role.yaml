# The backend asks only for the Secrets of clusters, but RBAC cannot confine a rule to a label.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: argocd-waves-cluster-secrets
  labels:
    app.kubernetes.io/name: argocd-waves
rules:
  - apiGroups: ['']
    resources: [secrets]
    verbs: [list, watch]
