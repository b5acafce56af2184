# Orders the parts of one product: the database with its migrations, then the services that use it, then the frontend.
# A part that a commit does not change is not synced, but it must be healthy before the next wave starts.
#
# The backend's configuration must name the endpoints database-backup and api-smoke-tests: see docs/checks.md.
apiVersion: argoproj.io/v1alpha1
kind: ApplicationSet
metadata:
  name: pricelist
  namespace: argocd
  annotations:
    argocd-waves.io/syncset: |
      - name: database
        matches: pricelist-database
        weight: 10
        # Asked only if the database is to be synced.
        before:
          - webhook: database-backup
            timeout: 1h
        # Leave time for the slowest migration.
        timeout: 2h
      - name: services
        matches: pricelist-(api|worker)
        weight: 20
        bake: 2m
        after:
          - webhook: api-smoke-tests
      - name: frontend
        matches: pricelist-frontend
        weight: 30
    argocd-waves.io/policy: |
      # A new part goes with the services until a rule names it.
      unmatched: 20
      timeout: 10m
      # Old manifests do not undo a migration, so a person decides what follows a failure.
      onFailure: stop
spec:
  goTemplate: true
  goTemplateOptions: [missingkey=error]
  generators:
    - list:
        elements:
          - part: frontend
          - part: api
          - part: worker
          - part: database
  template:
    metadata:
      name: 'pricelist-{{.part}}'
    spec:
      project: default
      source:
        repoURL: https://git.example.com/shop/pricelist.git
        targetRevision: main
        path: 'deploy/{{.part}}'
      destination:
        server: https://kubernetes.default.svc
        namespace: pricelist
      # No automated sync, so nothing is pruned: a volume that leaves the manifests stays in the cluster.
      syncPolicy:
        syncOptions: [CreateNamespace=true]
