template:
  bootstrap: 5

reference:
  - title: Tallies
    desc: Rows are reduced once, in memory or in a database. Everything else reads the tally.
    contents:
      - tally_scores
      - tally_counts
      - tally_classes
      - tally_pool
      - c.hitmiss_tally
      - hitmiss-clusters
      - hitmiss-databases
  - title: Decisions
    desc: Which cases are flagged, and the rules that choose a threshold.
    contents:
      - starts_with("at_")
      - starts_with("threshold_")
      - predict.hitmiss_rule
  - title: Metrics and intervals
    contents:
      - metric_catalog
      - ci_analytic
  - title: Results
    desc: Tables and curves, as tibbles.
    contents:
      - assess
      - assess_difference
      - metric_value
      - confusion_matrix
      - starts_with("curve_")
      - average_over
  - title: Display
    desc: Plots, printing and tables for a paper.
    contents:
      - starts_with("autoplot.")
      - starts_with("print.")
      - format_metrics
  - title: Workflow
    desc: The report, advice, remedies for imbalance, and adapters for tuning.
    contents:
      - summary.hitmiss_tally
      - suggest_metrics
      - assess_remedies
      - rebalance
      - adjust_prior
      - starts_with("as_")
  - title: Data
    contents:
      - pima_scores
      - wilms_scores
  - title: The package
    contents:
      - hitmiss-package
      - hitmiss-limits
      - reexports
