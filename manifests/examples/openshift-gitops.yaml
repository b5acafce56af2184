# Fields to add to your ArgoCD resource, for OpenShift GitOps or the Argo CD operator. Keep what its lists already hold.
apiVersion: argoproj.io/v1beta1
kind: ArgoCD
metadata:
  name: openshift-gitops
spec:
  extraConfig:
    extension.config.waves: |
      services:
        - url: http://argocd-waves:8090
          headers:
            - name: Waves-Proxy-Secret
              value: $argocd-waves:proxy-secret
    # For parent Applications with server-side apply. If you have this key, add the expressions to yours.
    resource.customizations.ignoreDifferences.argoproj.io_ApplicationSet: |
      jqPathExpressions:
        - .spec.generators | .. | objects | (.template, .selector, .labelSelector, .input) | objects | select([.. | scalars] | all(. == ""))
        - .spec.generators | .. | objects | (.exclude, .flatList, .allBranches, .insecure) | select(. == false)
  # `rbac.policy` is your whole policy.csv. Append this line to it:
  #   p, role:readonly, extensions, invoke, waves, allow
  # For groups to count, add `iss` to `rbac.scopes`. Read "Groups" in docs/install.md first.
  server:
    env:
      - name: ARGOCD_SERVER_ENABLE_PROXY_EXTENSION
        value: 'true'
    initContainers:
      - name: argocd-waves
        image: argocd-waves:0.1.0 # Put your image here.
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
    volumeMounts:
      - name: argocd-waves
        mountPath: /tmp/extensions/waves
        readOnly: true
    volumes:
      - name: argocd-waves
        emptyDir: {}
