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
            - name: WAVES_NAMESPACES
              valueFrom:
                configMapKeyRef:
                  name: argocd-waves-namespaces
                  key: namespaces
