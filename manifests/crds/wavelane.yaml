apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: wavelanes.argocd-waves.io
spec:
  group: argocd-waves.io
  scope: Namespaced
  names: { kind: WaveLane, listKind: WaveLaneList, plural: wavelanes, singular: wavelane }
  versions:
    - name: v1alpha1
      served: true
      storage: true
      additionalPrinterColumns:
        - { name: Rollout, type: string, jsonPath: .status.rollout.name }
        - { name: Phase, type: string, jsonPath: .status.rollout.status.phase }
        - { name: Age, type: date, jsonPath: .metadata.creationTimestamp }
      schema:
        openAPIV3Schema:
          description: >-
            All that the decisions about one lane of a WaveScope rest on. Only the backend writes it. To delete it is to forget
            what is approved, released and not yet proved.
          type: object
          required: [spec, status]
          properties:
            spec:
              type: object
              required: [format, scope]
              properties:
                format: { type: integer, description: The version of the stored format. }
                scope: { type: string, description: The name of its WaveScope. }
                lane: { type: string, description: Absent unless it is of a named lane. }
            status:
              description: The backend checks it on reading, so that an outdated CRD can never drop a field of it.
              type: object
              x-kubernetes-preserve-unknown-fields: true
