apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: wavescopes.argocd-waves.io
spec:
  group: argocd-waves.io
  scope: Namespaced
  names: { kind: WaveScope, listKind: WaveScopeList, plural: wavescopes, singular: wavescope }
  versions:
    - name: v1alpha1
      served: true
      storage: true
      additionalPrinterColumns:
        - { name: Paused, type: boolean, jsonPath: .spec.paused }
        - { name: Group, type: string, jsonPath: .status.group }
        - { name: Latest, type: string, jsonPath: .status.latestRollout }
        - { name: Age, type: date, jsonPath: .metadata.creationTimestamp }
      schema:
        openAPIV3Schema:
          description: >-
            Owns the rollouts of the ApplicationSet of the same name, or as NAME.group those of a group of sets. It
            outlives its last set by a day.
          type: object
          properties:
            spec:
              type: object
              properties:
                paused:
                  description: While true, no rollout opens and no sync starts. Syncs under way run on.
                  type: boolean
                held:
                  description: The names of Applications that are set aside until they are taken off this list.
                  type: array
                  items: { type: string }
                pausedLanes:
                  description: The lanes that are paused. The empty name is that of the Applications without the label.
                  type: array
                  items: { type: string }
                pausedWaves:
                  description: The waves that get no sync, while those before them go on.
                  type: array
                  items:
                    type: object
                    required: [name, weight]
                    properties:
                      name: { type: string }
                      weight: { type: integer }
                      lane: { type: string, description: 'Without one, that wave of every lane.' }
                pinnedWaves:
                  description: The waves that stay at the revision that a promotion gave them.
                  type: array
                  items:
                    type: object
                    required: [name, weight, revision]
                    properties:
                      name: { type: string }
                      weight: { type: integer }
                      lane: { type: string, description: 'Without one, that wave of every lane.' }
                      revision: { type: string }
            status:
              type: object
              properties:
                latestRollout:
                  description: The name of the newest WaveRollout, unless there are lanes.
                  type: string
                wasDeleted:
                  description: It took the place of one that was deleted, and is paused for that reason.
                  type: boolean
                orphanedAt:
                  description: When the set was found to be gone.
                  type: string
                  format: date-time
                group:
                  description: The group whose WaveScope owns this set's rollouts.
                  type: string
                inherits:
                  description: After a move between scopes, the rollout that last had this set's Applications.
                  type: object
                  required: [rollout, uid]
                  properties:
                    rollout: { type: string }
                    uid: { type: string }
                    over: { type: string }
                    after: { type: integer }
                    memory:
                      description: What that rollout knew of them.
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                notifications:
                  description: What the endpoints in notify have been told, and what they have yet to get.
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                ownStops:
                  description: Digests of the pauses, holds and pins that the backend made. Others were made by an edit.
                  type: array
                  items: { type: string }
                actions:
                  description: The newest pauses, resumptions, holds and releases, oldest first.
                  type: array
                  items:
                    type: object
                    required: [action, by, at]
                    properties:
                      action: { type: string }
                      by: { type: string }
                      at: { type: string, format: date-time }
                      comment: { type: string }
                      application: { type: string }
                      lane: { type: string }
                      wave: { type: integer }
                      rollout: { type: string }
                      start:
                        type: object
                        required: [rollout]
                        properties:
                          key: { type: string }
                          revision: { type: string }
                          all: { type: boolean }
                          override: { type: boolean }
                          rollout: { type: string }
                          queued: { type: boolean }
