# Wires up an Argo CD that is among the resources of the same kustomization.
# For one that already runs, each file here is also a patch for `kubectl patch --patch-file`.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
# With a target, a patch finds its object whether or not that names a namespace.
patches:
  - path: argocd-cmd-params-cm.yaml
    target: { kind: ConfigMap, name: argocd-cmd-params-cm }
  - path: argocd-cm.yaml
    target: { kind: ConfigMap, name: argocd-cm }
  - path: argocd-rbac-cm.yaml
    target: { kind: ConfigMap, name: argocd-rbac-cm }
  - path: argocd-server.yaml
    target: { kind: Deployment, name: argocd-server }
# Kustomize skips a patch whose target is absent. This changes nothing, and fails the build if Argo CD is not there.
replacements:
  - source: { kind: Deployment, name: argocd-server, fieldPath: kind }
    targets:
      - select: { kind: Deployment, name: argocd-server }
        fieldPaths: [kind]
