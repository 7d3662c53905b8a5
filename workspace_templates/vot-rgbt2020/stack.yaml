# The challenge's protocol: a run from each anchor, in real time, so a tracker that falls behind skips frames.
title: VOT-RGBT2020 challenge
url: https://www.votchallenge.net/vot2020/
experiments:
  baseline:
    type: timed_multistart
    realtime:
      grace: 3
    analyses:
      - type: multistart_measures
        low: 115
        high: 755
