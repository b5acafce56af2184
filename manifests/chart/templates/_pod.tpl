{{- define "argocd-waves.image" -}}
{{- $image := .Values.image -}}
{{- required "Set image.repository to the repository that you pushed the image to." $image.repository -}}
:{{ $image.tag | default .Chart.AppVersion }}{{ with $image.digest }}@{{ . }}{{ end -}}
{{- end -}}

{{/* As JSON: the base's pod template, with the values that the backend and the uninstall's Job share. */}}
{{- define "argocd-waves.pod" -}}
{{- $template := (include "argocd-waves.file" (list . "backend/deployment.yaml") | fromYaml).spec.template -}}
{{- $container := first $template.spec.containers -}}
{{- $_ := set $container "image" (include "argocd-waves.image" .) -}}
{{- $_ = set $container "resources" .Values.resources -}}
{{- with .Values.image.pullPolicy }}{{ $_ = set $container "imagePullPolicy" . }}{{ end -}}
{{- $_ = merge $template.metadata.labels .Values.podLabels -}}
{{- with .Values.podAnnotations }}{{ $_ = set $template.metadata "annotations" . }}{{ end -}}
{{- $_ = mergeOverwrite $template.spec.nodeSelector .Values.nodeSelector -}}
{{- range $field, $value := pick .Values "affinity" "imagePullSecrets" "priorityClassName" "tolerations" -}}
  {{- if $value }}{{ $_ = set $template.spec $field $value }}{{ end -}}
{{- end -}}
{{- toJson $template -}}
{{- end -}}

{{/* As JSON: the backend's pod template. Takes the root context and the components' patches. */}}
{{- define "argocd-waves.backendPod" -}}
{{- $values := (first .).Values -}}
{{- $template := include "argocd-waves.pod" (first .) | fromJson -}}
{{- $container := first $template.spec.containers -}}

{{- range last . -}}
  {{- $pod := .spec.template.spec -}}
  {{- range $field, $items := pick (first $pod.containers) "env" "volumeMounts" -}}
    {{- $_ := set $container $field (concat (get $container $field) $items) -}}
  {{- end -}}
  {{- $_ := set $template.spec "volumes" (concat $template.spec.volumes ($pod.volumes | default list)) -}}
{{- end -}}

{{- $given := dict -}}
{{- range $values.env }}{{ $_ := set $given .name true }}{{ end -}}
{{- $env := list -}}
{{- range $container.env }}{{ if not (hasKey $given .name) }}{{ $env = append $env . }}{{ end }}{{ end -}}
{{- $_ := set $container "env" (concat $env $values.env) -}}

{{/* A pod reads these from their ConfigMaps only when it starts. */}}
{{- range $name, $list := pick $values "clusterSecretNames" "namespaces" -}}
  {{- if $list -}}
    {{- $_ := merge $template.metadata (dict "annotations" (dict (print "checksum/" $name) (join "," $list | sha256sum))) -}}
  {{- end -}}
{{- end -}}
{{- toJson $template -}}
{{- end -}}
