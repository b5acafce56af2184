# All that the backend may do. It reads no Secret, and creates or deletes none of Argo CD's objects.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: argocd-waves
  labels:
    app.kubernetes.io/name: argocd-waves
rules:
  # Patches ask for a refresh, start or end a sync, and hold a set's auto-sync.
  - apiGroups: [argoproj.io]
    resources: [applications, applicationsets]
    verbs: [get, list, watch, patch]
  # For sync windows and project roles. Used only in Argo CD's own namespace.
  - apiGroups: [argoproj.io]
    resources: [appprojects]
    verbs: [list, watch]
  # Argo CD's globalProjects and its RBAC policy, and no other ConfigMap. Used only in Argo CD's own namespace.
  - apiGroups: ['']
    resources: [configmaps]
    resourceNames: [argocd-cm, argocd-rbac-cm]
    verbs: [list, watch]
  - apiGroups: [argocd-waves.io]
    resources: [wavescopes]
    verbs: [get, list, watch, create, patch, delete]
  - apiGroups: [argocd-waves.io]
    resources: [wavelanes, waverollouts]
    verbs: [get, list, watch, create, update, delete]
  # These hold each rollout's frozen plan.
  - apiGroups: [apps]
    resources: [controllerrevisions]
    verbs: [get, create, deletecollection]
  # Which replica leads. Used only in Argo CD's own namespace. RBAC cannot confine a create to one name.
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    resourceNames: [argocd-waves]
    verbs: [get, list, watch, update]
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [create]
  - apiGroups: ['']
    resources: [events]
    verbs: [create]
