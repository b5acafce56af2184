# Argo CD would sync every Application of a new set before the backend could take its auto-sync over. This refuses a
# write that turns auto-sync on in a managed set. With the component auto-sync, such a write is completed instead.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: argocd-waves
  labels:
    app.kubernetes.io/name: argocd-waves
spec:
  failurePolicy: Fail
  # The RoleBinding of this name is in exactly the namespaces that the backend serves.
  paramKind: { apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding }
  matchConstraints:
    resourceRules:
      - apiGroups: [argoproj.io]
        apiVersions: [v1alpha1]
        operations: [CREATE, UPDATE]
        resources: [applicationsets]
  matchConditions:
    - name: annotated
      expression: >-
        object.metadata.?annotations.orValue({}).exists(key,
          key != 'argocd-waves.io/auto-sync' && key.matches('(?i)argocd.?waves|syncset'))
    - name: not-restored
      expression: object.metadata.?annotations[?'argocd-waves.io/auto-sync'].orValue('') != 'restored'
  variables:
    # Annotations count unless they are blank, and whether or not they are valid.
    - name: isManaged
      expression: >-
        ['argocd-waves.io/syncset', 'argocd-waves.io/policy'].exists(key,
          !object.metadata.annotations[?key].orValue('').matches(r'^(\s|#.*(\n|$)|---|\[\s*\]|\{\s*\}|null|~)*$'))
    - name: isObserved
      expression: >-
        object.?spec.?strategy.?type.orValue('') == 'RollingSync' ||
        object.metadata.annotations[?'argocd-waves.io/policy'].orValue('').matches(
          r'(?m)^[^#\n]*\bmode["\x27]?\s*:[\s"\x27|>-]*observe\b')
    - name: wasHeld
      expression: >-
        oldObject != null &&
        oldObject.metadata.?annotations[?'argocd-waves.io/auto-sync'].orValue('').startsWith('held')
    # For the new set, and then the old one: something asks for auto-sync, and the template leaves enabled open.
    - name: syncsItself
      expression: >-
        (oldObject == null ? [object] : [object, oldObject]).map(set,
          set.?spec.?template.?spec.hasValue() &&
          !set.spec.template.spec.?syncPolicy.?automated.?enabled.hasValue() && (
            set.spec.template.spec.?syncPolicy.?automated.hasValue() ||
            set.spec.?generators.orValue([]).exists(generator, generator.exists(kind,
              generator[kind].?template.?spec.?syncPolicy.?automated.hasValue() &&
              generator[kind].template.spec.syncPolicy.automated.?enabled.orValue(true))) ||
            [string(set.spec.?templatePatch.orValue(''))].exists(patch,
              size(patch.findAll(r'\bautomated["\x27]?:')) >
                size(patch.findAll(r'\bautomated["\x27]?:[\s{]*(["\x27]?(prune|selfHeal|allowEmpty)["\x27]?:[^\n,]{0,200}[\n,]\s*){0,3}["\x27]?enabled["\x27]?:\s*false\b')) ||
              patch.matches(r'(^|\b(spec|syncPolicy)["\x27]?:)\s*(\{\{[^{}]*\}\}\s*)*\{\{[^{}]*\bto(Yaml|(Raw|Pretty)?Json)\b'))))
    - name: needsHolding
      expression: variables.syncsItself[0] && (variables.wasHeld || variables.isManaged && !variables.isObserved)
    # Annotating a set that already syncs itself releases nothing, and the backend then takes over.
    - name: wasOn
      expression: >-
        oldObject != null && oldObject.?spec.?strategy.?type.orValue('') != 'RollingSync' &&
        (variables.syncsItself[1] || oldObject.?spec.?template.?spec.?syncPolicy.?automated.?enabled.orValue(false))
  validations:
    - expression: '!variables.needsHolding || variables.wasOn'
      message: >-
        Argo CD would sync every Application of this set at once, before argocd-waves could take over its auto-sync.
        Add the line "enabled: false" under spec.template.spec.syncPolicy.automated; prune, selfHeal and allowEmpty
        still apply.
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: argocd-waves
  labels:
    app.kubernetes.io/name: argocd-waves
spec:
  policyName: argocd-waves
  paramRef: { name: argocd-waves, parameterNotFoundAction: Allow }
  validationActions: [Deny]
