apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: argocd-waves-deletion
  labels:
    app.kubernetes.io/name: argocd-waves
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: argocd-waves-deletion
subjects:
  # Without a namespace, this is the ServiceAccount in the namespace to which the binding is applied.
  - kind: ServiceAccount
    name: argocd-waves
