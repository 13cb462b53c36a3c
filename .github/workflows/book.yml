name: book

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:
    inputs:
      publish:
        description: Publish the book to GitHub Pages
        type: boolean
        default: true

permissions:
  contents: read

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { os: ubuntu-latest, python: "3.11" }
          - { os: ubuntu-latest, python: "3.14" }
          - { os: macos-latest, python: "3.13" }
          - { os: windows-latest, python: "3.12" }
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v6
        with:
          python-version: ${{ matrix.python }}
          cache: pip
      - if: matrix.python == '3.11'
        run: make lint
      - if: runner.os != 'Windows'
        run: make test
      - if: runner.os == 'Windows'
        shell: bash
        run: |
          python -m venv .venv
          .venv/Scripts/pip install -r requirements.txt
          .venv/Scripts/pip install --no-deps -e .
          .venv/Scripts/pytest --numprocesses auto --dist loadscope

  # Set the source of Pages to "GitHub Actions": a push with this token starts no Pages build.
  # The gh-pages branch is for Colab and Binder, which open the notebooks from it.
  publish:
    if: inputs.publish
    needs: test
    runs-on: ubuntu-latest
    permissions:
      contents: write
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.deployment.outputs.page_url }}
    concurrency: pages
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
          cache: pip
      - run: make .venv/.installed
      - run: .venv/bin/motionbook data fetch street-dances
      - run: .venv/bin/motionbook build --publish --repository "$GITHUB_SERVER_URL/$GITHUB_REPOSITORY"
      - run: pipx run ghp-import==2.1.0 --no-jekyll --no-history --force --push _build/html
      - uses: actions/upload-pages-artifact@v5
        with:
          path: _build/html
      - id: deployment
        uses: actions/deploy-pages@v5
