# Publishes the Specs. In the repository's settings, under Pages, choose "GitHub Actions" as source.
name: Docsite

on:
  push:
  workflow_dispatch:

permissions:
  contents: read

jobs:
  publish:
    if: github.ref == format('refs/heads/{0}', github.event.repository.default_branch)
    runs-on: ubuntu-latest
    concurrency: pages
    permissions:
      contents: read
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.deployment.outputs.page_url }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 22
          cache: npm
          cache-dependency-path: docsite/package-lock.json
      - id: pages
        uses: actions/configure-pages@v5
      # To show which scenarios are proved, install Concorde and your packages here, as in Concorde's own
      # workflow, and run: concorde prove || true
      - run: npm --prefix docsite ci
      - run: npm --prefix docsite run build
        env:
          DOCSITE_BASE_URL: ${{ steps.pages.outputs.base_path }}/
          DOCSITE_REPOSITORY: ${{ github.server_url }}/${{ github.repository }}
      - uses: actions/upload-pages-artifact@v3
        with:
          path: docsite/build
      - id: deployment
        uses: actions/deploy-pages@v4
