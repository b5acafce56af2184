apiVersion: v1
kind: ServiceAccount
metadata:
  name: argocd-waves
  labels:
    app.kubernetes.io/name: argocd-waves
