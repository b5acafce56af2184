apiVersion: v2
name: argocd-waves
description: Syncs the Applications of an Argo CD ApplicationSet in ordered waves. Install it in Argo CD's namespace.
type: application
version: 0.1.0
appVersion: 0.1.0
kubeVersion: '>=1.30.0-0'
