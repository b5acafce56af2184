{{- $template := include "argocd-waves.pod" . | fromJson }}
{{- /* Under the backend's label, the Service would send it requests. */}}
{{- $_ := set $template.metadata.labels "app.kubernetes.io/name" "argocd-waves-uninstall" }}
{{- $namespaces := prepend .Values.namespaces .Release.Namespace | uniq }}
{{- $container := pick (first $template.spec.containers) "name" "image" "imagePullPolicy" "resources" "securityContext" "terminationMessagePolicy" }}
{{- $_ = set $container "args" (concat (list "restore-auto-sync" "--namespace") $namespaces) }}
{{- $pod := omit $template.spec "containers" "topologySpreadConstraints" "volumes" }}
{{- $_ = merge $pod (dict "containers" (list $container) "restartPolicy" "Never") -}}
# Gives the sets back to Argo CD. If that would release a change, it fails, and Helm deletes nothing.
apiVersion: batch/v1
kind: Job
metadata:
  name: argocd-waves-uninstall
  namespace: {{ quote .Release.Namespace }}
  labels:
    app.kubernetes.io/name: argocd-waves-uninstall
  annotations:
    helm.sh/hook: pre-delete
    helm.sh/hook-delete-policy: before-hook-creation,hook-succeeded
    helm.sh/hook-output-log-policy: hook-failed
spec:
  # A refusal stands. And a pod that starts long after Helm has given up must not give anything back.
  backoffLimit: 0
  activeDeadlineSeconds: 240
  template:
    {{- dict "metadata" $template.metadata "spec" $pod | toYaml | nindent 4 }}
