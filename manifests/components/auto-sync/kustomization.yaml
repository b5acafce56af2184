# For a cluster that serves MutatingAdmissionPolicy as v1: see docs/install.md.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
resources:
  - mutating-policy.yaml
