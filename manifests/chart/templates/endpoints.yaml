{{- with .Values.endpoints }}
apiVersion: v1
kind: ConfigMap
metadata:
  name: argocd-waves-endpoints
  namespace: {{ quote $.Release.Namespace }}
  labels:
    app.kubernetes.io/name: argocd-waves
data:
  {{- merge (dict "endpoints.yaml" (dict "endpoints" . | toYaml)) $.Values.endpointFiles | toYaml | nindent 2 }}
{{- end }}
