apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: waverollouts.argocd-waves.io
spec:
  group: argocd-waves.io
  scope: Namespaced
  names: { kind: WaveRollout, listKind: WaveRolloutList, plural: waverollouts, singular: waverollout }
  versions:
    - name: v1alpha1
      served: true
      storage: true
      additionalPrinterColumns:
        - { name: Scope, type: string, jsonPath: .spec.scope }
        - { name: Phase, type: string, jsonPath: .status.phase }
        - { name: Passed, type: integer, jsonPath: .status.counts.passed }
        - { name: Of, type: integer, jsonPath: .status.counts.members }
        - { name: Reason, type: string, jsonPath: .status.reason }
        - { name: Age, type: date, jsonPath: .metadata.creationTimestamp }
        - { name: Message, type: string, jsonPath: .status.message, priority: 1 }
      schema:
        openAPIV3Schema:
          description: One rollout, for people and scripts. Only the backend writes it, from its WaveLane.
          type: object
          required: [spec, status]
          properties:
            spec:
              type: object
              required: [format, scope, number, trigger]
              properties:
                format: { type: integer, description: The version of the stored format. }
                scope: { type: string, description: The name of its WaveScope. }
                lane: { type: string, description: Absent unless it is of a named lane. }
                id: { type: string, description: Names the rollout in the info of its operations. }
                number: { type: integer, description: Counts the lane's rollouts from 1. }
                trigger:
                  description: What opened it.
                  type: object
                  required: [code, message]
                  properties:
                    code: { type: string }
                    message: { type: string }
                    about: { type: string }
            status:
              type: object
              required: [phase, reason, message, startedAt]
              properties:
                phase:
                  description: >-
                    Preparing, Running, Waiting, Paused or RollingBack; then Succeeded, Incomplete, Failed, Aborted,
                    Superseded, RolledBack or Promoted.
                  type: string
                reason: { type: string, description: A stable code for what it waits for or how it ended. }
                message: { type: string, description: The same in a sentence. }
                about: { type: string, description: The Application that the sentence tells of. }
                startedAt: { type: string, format: date-time }
                frozenAt: { type: string, format: date-time }
                endedAt: { type: string, format: date-time }
                pins:
                  description: The first ten pins. The plan has them all.
                  type: array
                  items:
                    type: object
                    properties:
                      repoURL: { type: string }
                      chart: { type: string }
                      targetRevision: { type: string }
                      revision: { type: string }
                waves:
                  description: The first 200 waves. The plan has them all.
                  type: array
                  items:
                    type: object
                    properties:
                      name: { type: string }
                      weight: { type: integer }
                      outcome: { type: string, description: 'missed or empty, if it has ended without having passed.' }
                      behind: { type: integer }
                counts:
                  type: object
                  properties:
                    waves: { type: integer }
                    members: { type: integer }
                    passed: { type: integer }
                    failed: { type: integer }
                    synced: { type: integer }
                    setAside: { type: integer }
                    behind: { type: integer }
                    leftOut: { type: integer }
                summary:
                  description: What it did to each of the first 200 waves, for the history.
                  type: array
                  items:
                    type: object
                    properties:
                      members: { type: integer }
                      passed: { type: integer }
                      failed: { type: integer }
                      synced: { type: integer }
                      released: { type: boolean, description: The wave has passed with something new on it. }
                      syncs:
                        description: The Applications that were sent a sync. All waves together name 50 at most.
                        type: array
                        items:
                          type: object
                          required: [project, from, to, names]
                          properties:
                            project: { type: string }
                            from: { type: array, items: { type: string } }
                            to: { type: array, items: { type: string } }
                            failed: { type: boolean }
                            names: { type: array, items: { type: string } }
                      approvals:
                        description: Those that it took over from an earlier rollout.
                        type: array
                        items:
                          type: object
                          required: [by, at, rollout]
                          properties:
                            by: { type: string }
                            at: { type: string, format: date-time }
                            rollout: { type: string }
                wavesPassed: { type: integer }
                waveEnds:
                  description: When each of the first waves succeeded.
                  type: array
                  items: { type: string, format: date-time }
                messages:
                  description: Why Applications failed.
                  type: array
                  items:
                    type: object
                    properties:
                      application: { type: string }
                      code: { type: string }
                      message: { type: string }
                failure:
                  description: Why it fails.
                  type: object
                  required: [code, message]
                  properties:
                    code: { type: string }
                    message: { type: string }
                    about: { type: string }
                afterAbort: { type: string, description: An earlier rollout that was aborted before it had a plan. }
                undoes: { type: string, description: The rollout that this rollback takes back. }
                catchesUp:
                  description: It only brings some Applications of one wave to the revisions that the wave has released.
                  type: boolean
                sets:
                  description: The sets of a group's rollout, unless there are more than 100.
                  type: array
                  items: { type: string }
                askedApproval:
                  description: The index of the last wave that has waited for its approval.
                  type: integer
                bakingSince:
                  description: When the present wave's bake and after checks began.
                  type: string
                  format: date-time
                checks:
                  description: How the newest 40 checks stand.
                  type: array
                  items:
                    type: object
                    required: [wave, when, index, state, failures]
                    properties:
                      wave: { type: integer }
                      when: { type: string }
                      index: { type: integer }
                      state: { type: string }
                      failures: { type: integer }
                      since: { type: string, format: date-time }
                      isUnavailable: { type: boolean }
                      last:
                        type: object
                        required: [askedAt, outcome, text]
                        properties:
                          askedAt: { type: string, format: date-time }
                          outcome: { type: string }
                          text: { type: string }
                plan:
                  description: Finds the ControllerRevisions that hold the frozen plan.
                  type: object
                  required: [digest, chunks]
                  properties:
                    digest: { type: string }
                    chunks: { type: integer }
                members: { type: string, description: Only in format 1. The packed progress of each Application. }
                claims:
                  description: Only in format 1. Syncs that hold a slot and have not been seen on their Application yet.
                  type: array
                  items:
                    type: object
                    required: [member, resourceVersion, replaces]
                    properties:
                      member: { type: integer }
                      resourceVersion: { type: string }
                      replaces: { type: string }
                obstacle:
                  description: Only in format 1. What kept it from being frozen.
                  type: object
                  required: [specs, comparisons]
                  properties:
                    specs: { type: string }
                    comparisons:
                      type: array
                      items:
                        type: object
                        properties:
                          uid: { type: string }
                          outcome: { type: string }
                request:
                  description: What a person, or onFailure, asked of this rollout.
                  type: object
                  required: [action, by]
                  properties:
                    action: { type: string }
                    by: { type: string }
                    after: { type: string }
                    samePins: { type: boolean }
                    all: { type: boolean }
                    undo: { type: boolean }
                    of:
                      description: The older rollout that is rolled back, and the weight of the first wave that goes back.
                      type: object
                      required: [rollout, number, revisions, wave]
                      properties:
                        rollout: { type: string }
                        number: { type: integer }
                        revisions: { type: string }
                        wave: { type: integer }
                    wave: { type: integer }
                    despitePause: { type: boolean }
                    skip:
                      type: array
                      items:
                        type: object
                        required: [uid, spec, revisions]
                        properties:
                          uid: { type: string }
                          spec: { type: string }
                          revisions: { type: array, items: { type: string } }
                    pin:
                      type: object
                      required: [key, revision, headOnly]
                      properties:
                        key: { type: string }
                        revision: { type: string }
                        headOnly: { type: boolean }
                next:
                  description: The rollout that is to follow this one.
                  type: object
                  required: [action, by]
                  properties:
                    action: { type: string }
                    by: { type: string }
                    after: { type: string }
                    samePins: { type: boolean }
                    all: { type: boolean }
                    undo: { type: boolean }
                    of:
                      description: The older rollout that is rolled back, and the weight of the first wave that goes back.
                      type: object
                      required: [rollout, number, revisions, wave]
                      properties:
                        rollout: { type: string }
                        number: { type: integer }
                        revisions: { type: string }
                        wave: { type: integer }
                    wave: { type: integer }
                    despitePause: { type: boolean }
                    skip:
                      type: array
                      items:
                        type: object
                        required: [uid, spec, revisions]
                        properties:
                          uid: { type: string }
                          spec: { type: string }
                          revisions: { type: array, items: { type: string } }
                    pin:
                      type: object
                      required: [key, revision, headOnly]
                      properties:
                        key: { type: string }
                        revision: { type: string }
                        headOnly: { type: boolean }
                actions:
                  description: The newest actions that people took on it, oldest first.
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
                      revision: { type: string }
                      accept: { type: string }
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
