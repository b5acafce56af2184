# The backend. It belongs in Argo CD's namespace, and needs an image and a Secret of yours: see docs/install.md.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
# Files, because a kustomization inside crds/ or rbac/ would break `kubectl apply -f` on those folders.
resources:
  - crds/wavelane.yaml
  - crds/waverollout.yaml
  - crds/wavescope.yaml
  - rbac/service-account.yaml
  - rbac/role.yaml
  - rbac/role-binding.yaml
  - admission/validating-policy.yaml
  - backend/deployment.yaml
  - backend/service.yaml
  - backend/network-policy.yaml
  - backend/pod-disruption-budget.yaml
