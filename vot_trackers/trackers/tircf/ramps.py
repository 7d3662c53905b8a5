"""Two ways to turn a number into a share from 0 to 1."""

import math


def ramp(value: float, start: float, length: float) -> float:
    return 0.0 if value <= start else min((value - start) / length, 1.0)


def sigmoid(logit: float) -> float:
    return 0.5 + 0.5 * math.tanh(logit / 2)
