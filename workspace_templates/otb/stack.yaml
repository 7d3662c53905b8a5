title: OTB one-pass evaluation
experiments:
  baseline:
    type: timed_unsupervised
    repetitions: 1
    analyses:
      - type: otb_measures
