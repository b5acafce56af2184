{{- with .Values.namespaces }}
apiVersion: v1
kind: ConfigMap
metadata:
  name: argocd-waves-namespaces
  namespace: {{ quote $.Release.Namespace }}
  labels:
    app.kubernetes.io/name: argocd-waves
data:
  namespaces: {{ join "," . | quote }}
{{- end }}

{{- /* The admission policies act where there is a RoleBinding argocd-waves. */}}
{{- $roles := list "argocd-waves" }}
{{- if .Values.reverseDeletion }}{{ $roles = append $roles "argocd-waves-deletion" }}{{ end }}
{{- range $namespace := without .Values.namespaces .Release.Namespace }}
{{- range $roles }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: {{ . }}
  namespace: {{ quote $namespace }}
  labels:
    app.kubernetes.io/name: argocd-waves
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: {{ . }}{{ include "argocd-waves.clusterRoleSuffix" $ }}
subjects:
  - kind: ServiceAccount
    name: argocd-waves
    namespace: {{ quote $.Release.Namespace }}
{{- end }}
{{- end }}
