# The protocol of 2019, with restarts. The toolkit's own stack for that year repeats the one of 2020.
title: VOT-RGBT2019 challenge
url: https://www.votchallenge.net/vot2019/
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
