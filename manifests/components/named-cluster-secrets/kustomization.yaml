# For selectors on clusters. The backend's account can read only the Secrets that you name, in your ConfigMap and in a
# patch of the Role: see docs/reference/security.md.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
resources:
  - role.yaml
  - role-binding.yaml
patches:
  - path: deployment.yaml
