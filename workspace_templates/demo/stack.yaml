title: Synthetic thermal demo
experiments:
  baseline:
    type: timed_supervised
    # One run is exact for a deterministic tracker. Set 15 to rank one that draws random numbers.
    repetitions: 1
    skip_initialize: 5
    analyses:
      - type: vot_measures
        # EAO's interval is estimated from the sequences' lengths. To fix it:
        # low: 50
        # high: 300
