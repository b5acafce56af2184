# Adds `iss` to Argo CD's default `scopes`, so that the backend can believe a caller's groups.
# List it after the argocd component, and read "Groups" in docs/install.md first.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
patches:
  - path: argocd-rbac-cm.yaml
    target: { kind: ConfigMap, name: argocd-rbac-cm }
