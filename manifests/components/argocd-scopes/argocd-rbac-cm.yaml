# `scopes` is one string, to which a patch cannot add. So this fails if you have set it: add `iss` to your own list.
- op: test
  path: /data/scopes
  value: null
- op: add
  path: /data/scopes
  value: '[groups, iss]'
