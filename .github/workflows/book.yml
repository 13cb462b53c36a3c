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
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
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

  # Pages must be set to serve the gh-pages branch. Colab and Binder open notebooks from it too.
  publish:
    if: inputs.publish
    needs: test
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
          cache: pip
      - run: make .venv/.installed
      - run: .venv/bin/motionbook data fetch street-dances
      - run: .venv/bin/motionbook build --publish --repository "$GITHUB_SERVER_URL/$GITHUB_REPOSITORY"
      - run: pipx run ghp-import==2.1.0 --no-jekyll --no-history --force --push _build/html
