apiVersion: v1
kind: Service
metadata:
  name: argocd-waves
  labels:
    app.kubernetes.io/name: argocd-waves
spec:
  selector:
    app.kubernetes.io/name: argocd-waves
  ports:
    - name: api
      port: 8090
      targetPort: api
    - name: metrics
      port: 8091
      targetPort: metrics
