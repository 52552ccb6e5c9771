# Builds the site from the stored outputs, and makes it the only commit on gh-pages.
# Binder and Colab can open only what is on a branch, so the site is not uploaded as an artifact.
name: Publish

on:
  push:
    branches: [main]
  workflow_dispatch:

permissions:
  contents: write

concurrency:
  group: publish
  cancel-in-progress: true

jobs:
  publish:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
          cache: pip
      - run: make book
      - name: Push the site
        run: |
          touch _build/html/.nojekyll
          git config user.name "$GITHUB_ACTOR"
          git config user.email "$GITHUB_ACTOR@users.noreply.github.com"
          git checkout --orphan gh-pages
          git --work-tree=_build/html add --all
          git --work-tree=_build/html commit -m "Publish $GITHUB_SHA"
          git push --force origin gh-pages
