apiVersion: v1
kind: ConfigMap
metadata:
  name: argocd-cm
data:
  # The header's value names a Secret and its key. Argo CD reads only Secrets labelled app.kubernetes.io/part-of=argocd.
  extension.config.waves: |
    services:
      - url: http://argocd-waves:8090
        headers:
          - name: Waves-Proxy-Secret
            value: $argocd-waves:proxy-secret
