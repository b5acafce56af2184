# docs/install.md explains these. The objects' names are fixed, since Argo CD's settings refer to them.

image:
  # Required. A published chart names its own image here.
  repository: ''
  # The chart's appVersion unless it is set.
  tag: ''
  # As sha256:..., to pin the image.
  digest: ''
  pullPolicy: ''
imagePullSecrets: []

# Where the ApplicationSets are, if not only in Argo CD's namespace. Include that one if it has sets. Each must exist.
# Before you take one out, run `argocd-waves restore-auto-sync --namespace NAME`.
namespaces: []

# The endpoints of checks and notifications, by name, as in the endpoints file. Each needs `url` and `projects`.
# `{file: KEY}` finds a key of endpointFiles, or of your Secret argocd-waves-endpoints.
endpoints: {}
# Files that are not secret, such as a CA, by name.
endpointFiles: {}

# For rules that select clusters: the names of the cluster Secrets that the backend may read.
clusterSecretNames: []
# In place of the names. It lets the backend's account read every Secret in Argo CD's namespace.
clusterSecrets: false

# For sets with `deletion: reverse`. It lets the backend delete Applications, and refuses a foreground deletion of such a set.
reverseDeletion: false

# Lets the backend list Events in all namespaces, to learn how a Job has ended that its TTL removed.
jobEvents: true

# The API version of the MutatingAdmissionPolicy: v1, v1beta1, none, or auto for the one that the cluster serves.
# A plain `helm template` knows no cluster, and takes auto for none.
mutatingPolicy: auto

# The CRDs and the admission policies, which serve the whole cluster. Turn it off in a second release.
sharedObjects: true

networkPolicy:
  enabled: true
  # More values of app.kubernetes.io/name that may reach the API, beside argocd-server and openshift-gitops-server.
  serverNames: []

# A ServiceMonitor and example alerts. Needs the Prometheus Operator's CRDs.
monitoring:
  enabled: false
  # The labels that your Prometheus selects them by.
  labels: {}

replicas: 2
resources:
  requests: { cpu: 100m, memory: 256Mi }
  limits: { cpu: '1', memory: 1Gi }

# More variables, such as WAVES_LOG_LEVEL or HTTPS_PROXY. One with the name of the chart's own replaces that.
env: []

# These also apply to the Job that runs before an uninstall.
podLabels: {}
podAnnotations: {}
nodeSelector: {}
tolerations: []
affinity: {}
priorityClassName: ''
