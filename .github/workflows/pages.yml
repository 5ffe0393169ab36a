# Needs one setting in the repository: Settings > Pages > Source > GitHub Actions.
name: Publish the site

on:
  push:
    branches: [main]
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: pages
  cancel-in-progress: false

jobs:
  build:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-python@v6
        with:
          python-version-file: .python-version
          cache: pip
          cache-dependency-path: requirements.lock
      - name: Render the site and run every check
        run: make site test
      - uses: actions/upload-pages-artifact@v5
        with:
          path: _docs
      - uses: actions/upload-artifact@v6
        with:
          name: notebooks
          path: _docs/notebooks

  # Colab opens notebooks only from a repository, so the site's copies go on a branch of their own.
  colab:
    needs: build
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v6
      - uses: actions/download-artifact@v7
        with:
          name: notebooks
          path: ${{ runner.temp }}/notebooks
      - run: sh scripts/publish_notebooks.sh "$RUNNER_TEMP/notebooks"

  deploy:
    needs: build
    runs-on: ubuntu-latest
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.deployment.outputs.page_url }}
    steps:
      - id: deployment
        uses: actions/deploy-pages@v5
