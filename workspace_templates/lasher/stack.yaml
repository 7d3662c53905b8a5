title: LasHeR one-pass evaluation
experiments:
  baseline:
    type: timed_unsupervised
    repetitions: 1
    analyses:
      - type: benchmark_measures
        benchmark: lasher
