# Tries each commit on one cluster per region and watches their metrics, then takes Europe, then the rest.
#
# It needs the cluster-secrets component (docs/install.md) and an endpoint named metrics (docs/checks.md), and is written
# for clusters whose Secrets have labels like these:
#
#   amer-1  env=prod,region=amer
#   amer-2  env=prod,region=amer
#   amer-3  env=prod,region=amer
#   apac-1  env=prod,region=apac
#   apac-2  env=prod,region=apac
#   emea-1  env=prod,region=emea
#   emea-2  env=prod,region=emea
#   emea-3  env=prod,region=emea
apiVersion: argoproj.io/v1alpha1
kind: ApplicationSet
metadata:
  name: storefront
  namespace: argocd
  annotations:
    argocd-waves.io/syncset: |
      - name: canary
        maxTargets: 3
        spreadBy: region
        bake: 30m
        after: &success-rate
          # One series per cluster, so that the healthy ones cannot hide one that fails.
          - prometheus: metrics
            query: |
              sum by (cluster) (rate(http_requests_total{cluster=~"${clusters}", job="storefront", code!~"5.."}[5m]))
              / sum by (cluster) (rate(http_requests_total{cluster=~"${clusters}", job="storefront"}[5m]))
            min: 0.99
            interval: 1m
            failureLimit: 2
      - name: emea
        clusters: {selector: region=emea}
        maxParallel: 1
        bake: 10m
        after: *success-rate
      # No matcher and no cap: it takes all that is left.
      - name: everywhere else
        maxParallel: 50%
        maxFailures: 1
    argocd-waves.io/policy: |
      onFailure: rollback
      # A cluster whose Secret has this label fails nothing, and catches up once the label is gone.
      defer:
        clusters: {selector: drained=true}
spec:
  goTemplate: true
  goTemplateOptions: [missingkey=error]
  generators:
    # Keep drained clusters in the generator. Leaving one out would delete its Application.
    - clusters:
        selector:
          matchLabels: { env: prod }
  template:
    metadata:
      name: 'storefront-{{.nameNormalized}}'
    spec:
      project: default
      source:
        repoURL: https://git.example.com/shop/storefront.git
        targetRevision: main
        path: deploy
      destination:
        server: '{{.server}}'
        namespace: storefront
      syncPolicy:
        # The backend takes over auto-sync, and carries out prune.
        automated: { prune: true }
        syncOptions: [CreateNamespace=true]
