# The site's configuration. nbs/_quarto.yml includes it, so paths are relative to nbs/.
lang: en-GB

# Of the library's notebooks, these explain something and get a page.
project:
  render: &inside
    - library/corpora/files.ipynb
    - library/tokens/tokenizer.ipynb
    - library/tokens/word_rules.ipynb
    - library/tokens/subwords.ipynb
    - library/counting/cutoffs.ipynb
    - library/counting/shards.ipynb
    - library/counting/runs.ipynb
    - library/counting/stored.ipynb
    - library/smoothing/base.ipynb
    - library/smoothing/estimation.ipynb
    - library/smoothing/catalogue.ipynb
    - library/inference/predictor.ipynb
    - library/inference/collocations.ipynb
    - library/models/mixture.ipynb
    - library/models/merging.ipynb
    - library/models/pruning.ipynb
    - library/neural/loop.ipynb
    - library/neural/objectives.ipynb
    - library/neural/steps.ipynb
    - library/formats/native.ipynb
    - library/engine/kernels.ipynb
    - library/engine/text/scan.ipynb
    - library/engine/text/lexicon.ipynb
    - library/engine/building/count.ipynb
    - library/engine/layouts/table.ipynb
    - library/engine/layouts/compact.ipynb
    - library/engine/layouts/accessors.ipynb
    - library/engine/queries/score.ipynb
    - library/engine/queries/steps.ipynb
    - library/engine/speech/ctc.ipynb
    - library/engine/queries/lines.ipynb
    - library/engine/queries/proposals.ipynb
    - library/engine/queries/layers.ipynb
    - library/engine/queries/cuts.ipynb
    - library/engine/suffixes/doubling.ipynb
    - library/engine/suffixes/ranges.ipynb
    - library/engine/suffixes/range_weights.ipynb

website:
  title: ngram_nb
  favicon: theme/favicon.svg
  page-navigation: true
  search: false # theme/search.js and scripts/search.py take its place
  page-footer:
    center: ngram_nb is free to read, run and reuse under the MIT licence.
  sidebar:
    style: docked
    collapse-level: 2
    contents:
      - text: Home
        href: index.ipynb
      - section: I. From counts to networks
        contents:
          - auto: "0[0-7]_*.ipynb"
      - section: II. Smoothing
        contents:
          - auto: "{08,09,10,11}_*.ipynb"
      - section: III. Beyond the table
        contents:
          - auto: "1[2-4]_*.ipynb"
      - section: IV. N-grams at work
        contents:
          - auto: "1[5-9]_*.ipynb"
          - project.ipynb
      - teaching.ipynb
      - section: Manual
        contents:
          - section: How-to
            contents: howto/*.ipynb
          - section: Reference
            contents:
              - api.ipynb
              - cli.ipynb
              - glossary.ipynb
              - migrating.ipynb
              - performance.ipynb
              - contributing.ipynb
              - text: Changelog
                href: changelog.qmd
          - section: Inside the library
            href: architecture.ipynb
            contents: *inside

format:
  html:
    theme: [default, theme/book.scss]
    filters: [theme/offline.lua]
    html-math-method: plain # offline.lua hands the formulas to the site's own copy of MathJax
    html-table-processing: none
    highlight-style: a11y
    toc: true
    toc-depth: 3
    code-copy: hover
    code-overflow: scroll
    code-summary: Show the code
    format-links: false
    grid:
      sidebar-width: 295px
      body-width: 820px
      margin-width: 190px
