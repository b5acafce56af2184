# For selectors on clusters. It lets the backend's account read every Secret of Argo CD's namespace:
# see docs/reference/security.md.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
resources:
  - role.yaml
  - role-binding.yaml
patches:
  - path: deployment.yaml
