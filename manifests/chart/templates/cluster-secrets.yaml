{{- with .Values.clusterSecretNames }}
{{- if $.Values.clusterSecrets }}{{ fail "Set clusterSecretNames or clusterSecrets, not both." }}{{ end }}
apiVersion: v1
kind: ConfigMap
metadata:
  name: argocd-waves-cluster-secrets
  namespace: {{ quote $.Release.Namespace }}
  labels:
    app.kubernetes.io/name: argocd-waves
data:
  names: {{ join "," . | quote }}
{{- end }}
