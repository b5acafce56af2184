apiVersion: v1
kind: ConfigMap
metadata:
  name: argocd-rbac-cm
data:
  # Argo CD appends every policy.*.csv key to policy.csv, which stays yours.
  policy.waves.csv: |
    p, role:readonly, extensions, invoke, waves, allow
