{{- $base := include "argocd-waves.base" . | fromJson }}
{{- $suffix := include "argocd-waves.clusterRoleSuffix" . }}
{{- range $object := $base.objects }}
  {{- $isShared := regexMatch "^CustomResourceDefinition$|AdmissionPolicy" .kind }}
  {{- $isWanted := or (not $isShared) $.Values.sharedObjects }}
  {{- if not (or $isShared (hasPrefix "ClusterRole" .kind)) }}
    {{- $_ := set .metadata "namespace" $.Release.Namespace }}
  {{- end }}
  {{- range .subjects }}{{ $_ := set . "namespace" $.Release.Namespace }}{{ end }}
  {{- if hasPrefix "ClusterRole" .kind }}
    {{- $_ := set .metadata "name" (print .metadata.name $suffix) }}
  {{- end }}
  {{- if eq (dig "roleRef" "kind" "" .) "ClusterRole" }}
    {{- $_ := set .roleRef "name" (print .roleRef.name $suffix) }}
  {{- end }}

  {{- if eq .kind "CustomResourceDefinition" }}
    {{- /* Not in crds/, where Helm would never upgrade it. But to delete a CRD is to delete every record. */}}
    {{- $kept := dict "helm.sh/resource-policy" "keep" "argocd.argoproj.io/sync-options" "Prune=false,Delete=false" }}
    {{- $_ := merge .metadata (dict "annotations" $kept) }}
  {{- else if hasPrefix "MutatingAdmissionPolicy" .kind }}
    {{- $_ := set . "apiVersion" (print "admissionregistration.k8s.io/" (include "argocd-waves.mutatingPolicy" $)) }}
  {{- else if and (eq .kind "Role") (eq .metadata.name "argocd-waves-cluster-secrets") $.Values.clusterSecretNames }}
    {{- $_ := set (first .rules) "resourceNames" $.Values.clusterSecretNames }}
  {{- else if eq .kind "Deployment" }}
    {{- $_ := set .spec "replicas" $.Values.replicas }}
    {{- $_ = set .spec "template" (include "argocd-waves.backendPod" (list $ $base.patches) | fromJson) }}
  {{- else if eq .kind "NetworkPolicy" }}
    {{- $isWanted = $.Values.networkPolicy.enabled }}
    {{- $names := first (first (first .spec.ingress).from).podSelector.matchExpressions }}
    {{- $_ := set $names "values" (concat $names.values $.Values.networkPolicy.serverNames | uniq) }}
  {{- else if hasPrefix "monitoring.coreos.com/" .apiVersion }}
    {{- $_ := merge .metadata.labels $.Values.monitoring.labels }}
  {{- end }}

  {{- if $isWanted }}
---
{{ toYaml $object }}
  {{- end }}
{{- end }}
