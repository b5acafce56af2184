# Takes over the auto-sync of a managed set in the very write that would turn it on. It makes the change that the
# backend would, and decides as admission/validating-policy.yaml does.
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingAdmissionPolicy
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
    - name: isInTemplate
      expression: object.spec.template.spec.?syncPolicy.?automated.hasValue()
  reinvocationPolicy: IfNeeded
  mutations:
    - patchType: JSONPatch
      jsonPatch:
        expression: >-
          !variables.needsHolding ? [] : [
            variables.isInTemplate
              ? JSONPatch{op: 'add', path: '/spec/template/spec/syncPolicy/automated/enabled', value: false}
              : has(object.spec.template.spec.syncPolicy)
                ? JSONPatch{op: 'add', path: '/spec/template/spec/syncPolicy/automated', value: {'enabled': false}}
                : JSONPatch{op: 'add', path: '/spec/template/spec/syncPolicy', value: {'automated': {'enabled': false}}},
            JSONPatch{
              op: 'add',
              path: '/metadata/annotations/argocd-waves.io~1auto-sync',
              value: variables.isInTemplate ? 'held' : 'held-whole'
            }
          ]
---
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingAdmissionPolicyBinding
metadata:
  name: argocd-waves
  labels:
    app.kubernetes.io/name: argocd-waves
spec:
  policyName: argocd-waves
  paramRef: { name: argocd-waves, parameterNotFoundAction: Allow }
