# Promotes each commit from dev to preprod to prod, two clusters each. The QA suite must pass in preprod, and a person
# must approve prod. If any wave fails, what was synced is rolled back in reverse order.
#
# The backend's configuration must name the endpoints qa-suite and release-channel: see docs/checks.md.
apiVersion: argoproj.io/v1alpha1
kind: ApplicationSet
metadata:
  name: checkout
  namespace: argocd
  annotations:
    argocd-waves.io/syncset: |
      - name: dev
        selector: env=dev
      - name: preprod
        selector: env=preprod
        after:
          # The suite answers 202 while it runs.
          - webhook: qa-suite
            interval: 30s
            timeout: 45m
      - name: prod
        selector: env=prod
        approval: true
        maxParallel: 1
    argocd-waves.io/policy: |
      # An environment that no rule names yet is not synced.
      unmatched: never
      timeout: 15m
      onFailure: rollback
      notify: release-channel
spec:
  goTemplate: true
  goTemplateOptions: [missingkey=error]
  generators:
    - list:
        elements:
          - { cluster: dev-eu, env: dev }
          - { cluster: dev-us, env: dev }
          - { cluster: preprod-eu, env: preprod }
          - { cluster: preprod-us, env: preprod }
          - { cluster: prod-eu, env: prod }
          - { cluster: prod-us, env: prod }
  template:
    metadata:
      name: 'checkout-{{.cluster}}'
      # The rules select by this label, so the backend needs no access to cluster Secrets.
      labels:
        env: '{{.env}}'
    spec:
      project: default
      source:
        repoURL: https://git.example.com/shop/checkout.git
        # One branch for all, so that prod gets the commit that preprod has proved.
        targetRevision: main
        path: 'deploy/overlays/{{.env}}'
      destination:
        name: '{{.cluster}}'
        namespace: checkout
      syncPolicy:
        # The backend takes over auto-sync, and carries out prune and selfHeal.
        automated: { prune: true, selfHeal: true }
        syncOptions: [CreateNamespace=true]
