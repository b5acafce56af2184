# The component auto-sync, for a cluster that serves MutatingAdmissionPolicy only as v1beta1.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
components:
  - ../auto-sync
patches:
  - target: { kind: 'MutatingAdmissionPolicy(Binding)?', name: argocd-waves }
    patch: |
      - { op: replace, path: /apiVersion, value: admissionregistration.k8s.io/v1beta1 }
