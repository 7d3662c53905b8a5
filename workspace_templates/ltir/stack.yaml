# The challenge's protocol: results made with other repetitions or another skip are not comparable.
# Overlap is the present toolkit's, clipped to the image. The challenge of 2015 used an older one that was not.
title: VOT-TIR2015 challenge (LTIR)
url: https://www.votchallenge.net/vot2015/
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
