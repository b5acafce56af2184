# When the ApplicationSet controller answers a refresh, it writes the set back with an empty template and selector in each
# generator, and without a `false`. The two expressions leave out just that.
- op: test
  path: /data/resource.customizations.ignoreDifferences.argoproj.io_ApplicationSet
  value: null
- op: add
  path: /data/resource.customizations.ignoreDifferences.argoproj.io_ApplicationSet
  value: |
    jqPathExpressions:
      - .spec.generators | .. | objects | (.template, .selector, .labelSelector, .input) | objects | select([.. | scalars] | all(. == ""))
      - .spec.generators | .. | objects | (.exclude, .flatList, .allBranches, .insecure) | select(. == false)
