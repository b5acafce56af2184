apiVersion: apps/v1
kind: Deployment
metadata:
  name: argocd-server
spec:
  template:
    spec:
      initContainers:
        - name: argocd-waves
          image: argocd-waves:0.1.0
          command: [cp, /app/extension/extension-waves.js, /extension/]
          resources:
            requests: { cpu: 10m, memory: 16Mi }
            limits: { cpu: 100m, memory: 64Mi }
          securityContext:
            runAsNonRoot: true
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
            seccompProfile:
              type: RuntimeDefault
          volumeMounts:
            - name: argocd-waves
              mountPath: /extension
      containers:
        - name: argocd-server
          volumeMounts:
            # Argo CD searches /tmp/extensions recursively, so that folder stays free for other extensions' volume.
            - name: argocd-waves
              mountPath: /tmp/extensions/waves
              readOnly: true
      volumes:
        - name: argocd-waves
          emptyDir: {}
