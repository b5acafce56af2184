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
            - name: WAVES_CLUSTER_SECRET_NAMES
              valueFrom:
                configMapKeyRef:
                  name: argocd-waves-cluster-secrets
                  key: names
