# Lets the backend learn how a Job has ended that its TTL removed from Argo CD's own cluster.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
resources:
  - cluster-role.yaml
  - cluster-role-binding.yaml
