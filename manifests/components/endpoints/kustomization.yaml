# For checks and notifications. Mounts your ConfigMap and your Secret argocd-waves-endpoints: see docs/install.md.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
patches:
  - path: deployment.yaml
