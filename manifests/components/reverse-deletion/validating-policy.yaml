# In a foreground deletion, Kubernetes deletes every Application of a set at once, whatever finalizer the set has.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: argocd-waves-deletion
  labels:
    app.kubernetes.io/name: argocd-waves
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
      - apiGroups: [argoproj.io]
        apiVersions: [v1alpha1]
        operations: [DELETE]
        resources: [applicationsets]
  matchConditions:
    - name: ordered
      expression: "'argocd-waves.io/reverse-deletion' in oldObject.metadata.?finalizers.orValue([])"
  validations:
    - expression: request.?options.?propagationPolicy.orValue('') != 'Foreground'
      message: >-
        This set has "deletion: reverse", and a foreground deletion would delete all its Applications at once. Delete it
        in the background: with kubectl, --cascade=background; in a parent Application, the sync option
        PrunePropagationPolicy=background, or to delete the parent too, the propagation policy "background".
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: argocd-waves-deletion
  labels:
    app.kubernetes.io/name: argocd-waves
spec:
  policyName: argocd-waves-deletion
  validationActions: [Deny]
