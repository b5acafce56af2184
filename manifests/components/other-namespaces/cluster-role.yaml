# The rules of rbac/role.yaml that a namespace with sets needs. They count only where a RoleBinding names this role.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: argocd-waves
  labels:
    app.kubernetes.io/name: argocd-waves
rules:
  - apiGroups: [argoproj.io]
    resources: [applications, applicationsets]
    verbs: [get, list, watch, patch]
  - apiGroups: [argocd-waves.io]
    resources: [wavescopes]
    verbs: [get, list, watch, create, patch, delete]
  - apiGroups: [argocd-waves.io]
    resources: [wavelanes, waverollouts]
    verbs: [get, list, watch, create, update, delete]
  - apiGroups: [apps]
    resources: [controllerrevisions]
    verbs: [get, create, deletecollection]
  - apiGroups: ['']
    resources: [events]
    verbs: [create]
