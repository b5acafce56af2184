# For sets with "deletion: reverse". It lets the backend delete Applications: see docs/deletion.md.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
resources:
  - cluster-role.yaml
  - role-binding.yaml
  - validating-policy.yaml
