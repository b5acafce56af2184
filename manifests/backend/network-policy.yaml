# Egress is left open, because the addresses of the API server and of your endpoints differ from cluster to cluster.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: argocd-waves
  labels:
    app.kubernetes.io/name: argocd-waves
spec:
  podSelector:
    matchLabels:
      app.kubernetes.io/name: argocd-waves
  policyTypes: [Ingress]
  ingress:
    # The API: for Argo CD's server, and for replicas that pass a request to the leader.
    - ports:
        - port: 8090
      from:
        - podSelector:
            matchExpressions:
              - key: app.kubernetes.io/name
                operator: In
                values: [argocd-waves, argocd-server, openshift-gitops-server]
    # Metrics: for any pod of the cluster.
    - ports:
        - port: 8091
      from:
        - namespaceSelector: {}
