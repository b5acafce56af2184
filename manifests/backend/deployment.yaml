apiVersion: apps/v1
kind: Deployment
metadata:
  name: argocd-waves
  labels:
    app.kubernetes.io/name: argocd-waves
spec:
  replicas: 2
  strategy:
    rollingUpdate:
      maxSurge: 1
      maxUnavailable: 0
  selector:
    matchLabels:
      app.kubernetes.io/name: argocd-waves
  template:
    metadata:
      labels:
        app.kubernetes.io/name: argocd-waves
    spec:
      serviceAccountName: argocd-waves
      # A Service named `waves` would otherwise set WAVES_PORT.
      enableServiceLinks: false
      nodeSelector:
        kubernetes.io/os: linux
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              app.kubernetes.io/name: argocd-waves
          # Counting the pods that an upgrade replaces could leave both new ones on one node.
          matchLabelKeys: [pod-template-hash]
      # No runAsUser: the image has a numeric user, and OpenShift assigns its own.
      securityContext:
        runAsNonRoot: true
        seccompProfile:
          type: RuntimeDefault
      containers:
        - name: argocd-waves
          image: argocd-waves:0.1.0
          args: [serve]
          env:
            - name: WAVES_ADDRESS
              value: 0.0.0.0
            - name: WAVES_ADVERTISE_ADDRESS
              valueFrom:
                fieldRef:
                  fieldPath: status.podIP
            - name: WAVES_PROXY_SECRET_FILE
              value: /var/run/argocd-waves/proxy-secret
          ports:
            - name: api
              containerPort: 8090
            - name: metrics
              containerPort: 8091
          startupProbe:
            httpGet: { path: /healthz, port: metrics }
            periodSeconds: 2
            timeoutSeconds: 2
            failureThreshold: 60
          livenessProbe:
            httpGet: { path: /healthz, port: metrics }
            periodSeconds: 10
            timeoutSeconds: 5
            failureThreshold: 6
          readinessProbe:
            httpGet: { path: /readyz, port: metrics }
            periodSeconds: 5
            timeoutSeconds: 5
            failureThreshold: 2
          lifecycle:
            # The pod serves on until the Service has stopped sending it requests.
            preStop:
              exec:
                command: [sleep, '5']
          resources:
            requests: { cpu: 100m, memory: 256Mi }
            limits: { cpu: '1', memory: 1Gi }
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          # Shows in `kubectl describe pod` why the backend refused to start.
          terminationMessagePolicy: FallbackToLogsOnError
          volumeMounts:
            - name: proxy-secret
              mountPath: /var/run/argocd-waves
              readOnly: true
      volumes:
        - name: proxy-secret
          secret:
            secretName: argocd-waves
