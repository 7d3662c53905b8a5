"""What the overview's caption says about the measures."""

from vot_trackers.toolkit.analyses import methods
from vot_trackers.toolkit.analyses.methods import Evaluation

SPEED = "EFO and fps are the toolkit's times per update, which include reading the frame."


def measures(evaluation: Evaluation) -> str:
    match evaluation.method:
        case methods.Supervised() as method:
            return (
                "Ranks are means over sequences, and trackers that no test tells apart share the better rank. Accuracy "
                f"is the mean overlap. Failures are per sequence. {_eao(method, evaluation)}"
            )
        case methods.MultiStart() as method:
            reach = min(len(entry.scores.curves["eao"]) for entry in evaluation.entries)
            short = f" Some tracker's runs end at {reach}; as in the toolkit, the lengths beyond count as 0."
            return (
                f"A run starts at each anchor, and fails when its overlap is at most {method.threshold:g} on "
                f"{method.grace} frames in a row. Accuracy is the mean overlap before the failure, and robustness the "
                f"share of frames before it. {_eao(method, evaluation)}"
            ) + short * (reach < method.lengths(evaluation.truths)[1] - 1)
        case methods.LongTerm():
            return (
                "Precision is the mean overlap on the frames where the tracker is confident, and recall the sum of "
                "those overlaps over the frames that show the target, at the confidence with the best F-score."
            )
        case methods.Official() as method:
            return _official(method)
    return (
        "Success is the area under the success curve, and precision the share of frames within 20 pixels. The OT-CS "
        "paper calls that share accuracy, and 1 - accuracy the average error."
    )


def _eao(method: methods.Supervised | methods.MultiStart, evaluation: Evaluation) -> str:
    low, high = method.lengths(evaluation.truths)
    source = "set in the stack" if method.low else "estimated from the sequences' lengths"
    return f"EAO is taken over lengths {low} to {high}, {source}."


def _official(method: methods.Official) -> str:
    benchmark, rules = method.benchmark, method.benchmark.rules
    within = f"{'closer than' if rules.strictly_within else 'within'} {rules.pixels} pixels"
    normalised = f"within {rules.normalised_at}%" if rules.normalised_at else "within 0 to 50%, on average,"
    sentences = {
        f"The measures are those of {benchmark.title}'s own toolkit.": True,
        "State accuracy is the mean overlap, where a right claim that the target is absent scores 1; the penalised "
        "form subtracts for missed frames.": benchmark.claims_absence,
        f"Success is the area under the success curve, and precision the share of frames {within}.": True,
        f"Normalised precision is the share {normalised} of the box's size.": "normalised_precision" in rules.measures,
        "Each frame takes the better of the two channels' boxes.": bool(benchmark.visible),
        "All frames weigh equally.": rules.pooled,
        f"Every {benchmark.step}th frame is scored.": benchmark.step > 1,
    }
    return " ".join(sentence for sentence, holds in sentences.items() if holds)
