{{/*
The chart has no copy of the manifests. base/ links to the Kustomize base and its components, and these templates read
what each kustomization lists. `helm package` puts the files in place of the links.
*/}}

{{/* The text of a file in base/. Takes the root context and a path. */}}
{{- define "argocd-waves.file" -}}
{{- $path := clean (print "base/" (last .)) -}}
{{- (first .).Files.Get $path | required (printf "The chart lacks %s. In a checkout, Git must be allowed to make symbolic links." $path) -}}
{{- end -}}

{{/* v1, v1beta1 or none. */}}
{{- define "argocd-waves.mutatingPolicy" -}}
{{- if ne .Values.mutatingPolicy "auto" -}}
  {{- .Values.mutatingPolicy -}}
{{- else if .Capabilities.APIVersions.Has "admissionregistration.k8s.io/v1/MutatingAdmissionPolicy" -}}
  v1
{{- else if .Capabilities.APIVersions.Has "admissionregistration.k8s.io/v1beta1/MutatingAdmissionPolicy" -}}
  v1beta1
{{- else -}}
  none
{{- end -}}
{{- end -}}

{{/* A second release has ClusterRoles of its own, so that it does not depend on the values of the first. */}}
{{- define "argocd-waves.clusterRoleSuffix" -}}
{{- if not .Values.sharedObjects }}-{{ .Release.Namespace }}{{ end -}}
{{- end -}}

{{/* As JSON: the `objects` of the base and of the components that the values ask for, and their `patches`. */}}
{{- define "argocd-waves.base" -}}
{{- $components := dict
  "auto-sync" (ne (include "argocd-waves.mutatingPolicy" .) "none")
  "cluster-secrets" .Values.clusterSecrets
  "endpoints" .Values.endpoints
  "job-events" .Values.jobEvents
  "monitoring" .Values.monitoring.enabled
  "named-cluster-secrets" .Values.clusterSecretNames
  "other-namespaces" .Values.namespaces
  "reverse-deletion" .Values.reverseDeletion
-}}
{{- $folders := list "." -}}
{{- range $name, $isWanted := $components -}}
  {{- if $isWanted }}{{ $folders = append $folders (print "components/" $name) }}{{ end -}}
{{- end -}}

{{- $objects := list -}}
{{- $patches := list -}}
{{- range $folder := $folders -}}
  {{- $kustomization := include "argocd-waves.file" (list $ (print $folder "/kustomization.yaml")) | fromYaml -}}
  {{- range $kustomization.resources -}}
    {{- range include "argocd-waves.file" (list $ (print $folder "/" .)) | splitList "\n---\n" -}}
      {{- $objects = append $objects (fromYaml .) -}}
    {{- end -}}
  {{- end -}}
  {{- range $kustomization.patches -}}
    {{- $patches = append $patches (include "argocd-waves.file" (list $ (print $folder "/" .path)) | fromYaml) -}}
  {{- end -}}
{{- end -}}
{{- dict "objects" $objects "patches" $patches | toJson -}}
{{- end -}}
