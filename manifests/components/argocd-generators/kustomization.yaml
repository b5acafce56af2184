# Keeps a parent Application with server-side apply from showing a managed set as OutOfSync.
# If argocd-cm has this key already, the patch fails: add its expressions to yours instead.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
patches:
  - path: argocd-cm.yaml
    target: { kind: ConfigMap, name: argocd-cm }
