site_name: gamesweep
site_description: Solve games over whole ranges of their parameters

theme:
  font: false # The site loads nothing from other hosts.
  features: [content.code.copy, navigation.sections, navigation.footer, search.highlight]
  palette:
    - media: "(prefers-color-scheme: light)"
      scheme: default
    - media: "(prefers-color-scheme: dark)"
      scheme: slate

extra_css: [theme/site.css]
exclude_docs: /theme/python/

nav:
  - Home: index.md
  - Tutorials:
      - Your first sweep: tutorial.md
      - Sweep your own function: functions.md
      - Solve your own game: stochastic.md
      - From rules to a phase diagram: phase-diagram.md
  - How-to guides:
      - Work in Python and notebooks: python.md
      - Query the tables: cookbook.md
      - Draw plots and reports: plots.md
      - Refine a grid along its borders: refinement.md
      - Manage long runs: running.md
      - Use a cluster or S3: cluster.md
      - Play a solved bidding game: kept-games.md
      - Test and match bidding agents: agents.md
  - Reference:
      - Commands: commands.md
      - Configs: configs.md
      - Tables: tables.md
      - Python:
          - gamesweep: api/gamesweep.md
          - gamesweep.truel: api/truel.md
          - gamesweep.shootout: api/shootout.md
          - gamesweep.bidding: api/bidding.md
          - gamesweep.stochastic: api/stochastic.md
          - gamesweep.matrix: api/matrix.md
          - gamesweep.report: api/report.md
          - gamesweep.openspiel: api/openspiel.md
      - Limits: limits.md
      - Performance: performance.md
      - Bibliography: bibliography.md
  - Findings: findings.md
  - Explanation:
      - The truel: truel.md
      - The shootout: shootout.md
      - The bidding game: bidding.md
      - The bidding solver: bidding-solver.md
      - The general engine: stochastic-solver.md
      - Architecture: architecture.md

markdown_extensions:
  - pymdownx.highlight
  - pymdownx.superfences
  - toc:
      permalink: true
      toc_depth: 3
      # The anchors that Git hosts make, so that one link works in both places.
      slugify: !!python/object/apply:pymdownx.slugs.slugify { kwds: { case: lower } }

plugins:
  - search
  - mkdocstrings:
      custom_templates: docs/theme
      handlers:
        python:
          paths: [.]
          options:
            docstring_style: numpy
            docstring_section_style: list
            docstring_options: { warn_unknown_params: false } # Keywords of **options are listed.
            filters: ["!^_"]
            inherited_members: true
            members_order: __all__
            merge_init_into_class: true
            line_length: 90
            separate_signature: true
            show_bases: false
            show_labels: false
            show_root_toc_entry: false
            show_source: false
            summary: { functions: true, classes: true }
