# Serves the namespaces that your ConfigMap argocd-waves-namespaces lists. Each needs a RoleBinding: see docs/install.md.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
resources:
  - cluster-role.yaml
patches:
  - path: deployment.yaml
