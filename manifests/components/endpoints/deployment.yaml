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
            - name: WAVES_CONFIG
              value: /var/run/argocd-waves-endpoints/endpoints.yaml
          volumeMounts:
            - name: endpoints
              mountPath: /var/run/argocd-waves-endpoints
              readOnly: true
      volumes:
        # One folder, so that {file: KEY} finds a key of either.
        - name: endpoints
          projected:
            sources:
              - configMap:
                  name: argocd-waves-endpoints
              - secret:
                  name: argocd-waves-endpoints
                  optional: true
