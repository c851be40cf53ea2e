name: Book

on:
  push:
    branches: [main]
  pull_request:
  schedule:
    - cron: "17 4 1 * *"
  workflow_dispatch:
    inputs:
      notebook:
        description: Run only this notebook, such as figure-1a. Leave empty for the whole book.
      parameters:
        description: 'KEY=VALUE pairs with spaces between them, such as: trials=1e4 seed=7'
      quick:
        description: Use fewer trials and shorter horizons
        type: boolean
        default: false

permissions:
  contents: read

env:
  BIASED_BANDITS_REPOSITORY: ${{ github.server_url }}/${{ github.repository }}

jobs:
  book:
    if: ${{ !(inputs.notebook || inputs.parameters || inputs.quick) }}
    runs-on: ubuntu-latest
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - run: .ci/run
      - uses: actions/upload-artifact@v4
        with:
          name: figures
          path: |
            _build/html/downloads/*/*.png
            _build/html/downloads/*/*.csv
            _build/html/claims.json
          if-no-files-found: error
      - uses: actions/upload-pages-artifact@v3
        with:
          path: _build/html

  deploy:
    needs: book
    if: ${{ github.ref == 'refs/heads/main' && github.event_name != 'pull_request' }}
    runs-on: ubuntu-latest
    concurrency: pages
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.pages.outputs.page_url }}
    steps:
      - id: pages
        uses: actions/deploy-pages@v4

  # A run with other parameters is kept as an artifact and never published.
  experiment:
    if: ${{ inputs.notebook || inputs.parameters || inputs.quick }}
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - run: make install
      - name: Build with the given parameters
        env:
          NOTEBOOK: ${{ inputs.notebook }}
          PARAMETERS: ${{ inputs.parameters }}
          QUICK: ${{ inputs.quick }}
        run: |
          options=()
          read -ra pairs <<<"$PARAMETERS"
          for pair in "${pairs[@]}"; do options+=(-p "${pair%%=*}" "${pair#*=}"); done
          if [ -n "$NOTEBOOK" ]; then options+=(--only "$NOTEBOOK"); fi
          if [ "$QUICK" = true ]; then options+=(--quick); fi
          .venv/bin/biased-bandits build "${options[@]}"
      - uses: actions/upload-artifact@v4
        with:
          name: experiment
          path: _build/html
