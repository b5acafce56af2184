# A tag such as v1.2.3 publishes the image ghcr.io/<owner>/<repository>:1.2.3, the chart
# oci://ghcr.io/<owner>/charts/argocd-waves, and a release with the chart, the argo-cd chart's values and the tab's archive.
name: Release

on:
  push:
    tags: ['v*']

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  ci:
    uses: ./.github/workflows/ci.yaml

  publish:
    needs: ci
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    permissions:
      contents: write
      packages: write
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/setup-node@v6
        with:
          node-version: 24
          package-manager-cache: false
      - uses: azure/setup-helm@v4
      - name: Name the image and the chart
        run: |
          version=$(node --print 'require("./package.json").version')
          if [[ $GITHUB_REF_NAME != "v$version" ]]; then
            echo "The tag is $GITHUB_REF_NAME, but package.json has the version $version." >&2
            exit 1
          fi
          {
            echo "VERSION=$version"
            echo "REPOSITORY=ghcr.io/${GITHUB_REPOSITORY,,}"
            echo "CHARTS=oci://ghcr.io/${GITHUB_REPOSITORY_OWNER,,}/charts"
          } >> "$GITHUB_ENV"
      # All is built before anything is published.
      - run: npm ci --ignore-scripts && npm run build:archive
      - run: .ci/package-chart "$REPOSITORY" dist
      - uses: docker/setup-buildx-action@v4
      - uses: docker/login-action@v4
        with:
          registry: ghcr.io
          username: ${{ github.actor }}
          password: ${{ github.token }}
      - id: image
        uses: docker/build-push-action@v7
        with:
          context: .
          platforms: linux/amd64,linux/arm64
          push: true
          tags: ${{ env.REPOSITORY }}:${{ env.VERSION }}
          labels: |
            org.opencontainers.image.source=${{ github.server_url }}/${{ github.repository }}
            org.opencontainers.image.revision=${{ github.sha }}
      - name: Push the chart
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          helm registry login ghcr.io --username "$GITHUB_ACTOR" --password-stdin <<< "$GH_TOKEN"
          helm push "dist/argocd-waves-$VERSION.tgz" "$CHARTS"
      - name: Create the release
        env:
          GH_TOKEN: ${{ github.token }}
          DIGEST: ${{ steps.image.outputs.digest }}
        run: |
          notes="Image: \`$REPOSITORY:$VERSION@$DIGEST\`. Chart: \`$CHARTS/argocd-waves\`, version $VERSION."
          flags=(--verify-tag --generate-notes --notes "$notes")
          if [[ $GITHUB_REF_NAME == *-* ]]; then flags+=(--prerelease); fi
          gh release create "$GITHUB_REF_NAME" "${flags[@]}" \
            "dist/argocd-waves-$VERSION.tgz" dist/argo-helm-values.yaml dist/extension.tar.gz dist/extension_checksums.txt
