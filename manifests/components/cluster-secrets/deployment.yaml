apiVersion: apps/v1
kind: Deployment
metadata:
  name: argocd-waves
spec:
  template:
    spec:
      containers:
        - name: argocd-waves
          env:
            - name: WAVES_CLUSTER_SECRETS
              value: 'true'
