# The challenge's protocol: results made with other repetitions or another skip are not comparable.
title: VOT-TIR2016 challenge
url: https://www.votchallenge.net/vot2016/
experiments:
  baseline:
    type: timed_supervised
    repetitions: 15
    skip_initialize: 5
    analyses:
      - type: vot_measures
        # EAO's interval is estimated from the sequences' lengths. To fix it:
        # low: 50
        # high: 300
