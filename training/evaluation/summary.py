"""Selects the headline figures of the other reports, with each model-labelled one beside one on people's labels."""

from collections.abc import Iterable

from training.evaluation.reports import Report

_RATED = "rated/dev (model-labelled)"
# The method page reads these names from the manifest.
_SOURCE_ROWS = {
    "Spearman with slant": f"{_RATED}: Spearman",
    "Spearman with slant, news only": f"{_RATED}: Spearman, news only",
    "Event pairs in order": f"{_RATED}: pairs within an event in the right order",
    "Slanted shown as Plain": f"{_RATED}: slanted shown as Plain",
    "Straight shown as Mixed or above": f"{_RATED}: straight shown as Mixed or above",
    "Hyperpartisan AUC": "Hyperpartisan AUC",
    "Own-voice sentence precision": f"{_RATED}: own-voice flags, precision",
    "Own-voice sentence recall": f"{_RATED}: own-voice flags, recall",
    "BABE sentence AUC": "BABE dev: AUC of `bias`",
    "PTC test sentence F1": "PTC test: sentence F1 of `loaded`",
    "Speaker precision": f"{_RATED}: speakers, precision",
    "Speaker recall": f"{_RATED}: speakers, recall",
    "PolNeAR F1 of others' words": "PolNeAR dev: F1 of others' words",
    "PolNeAR attributions found with the right source": "PolNeAR dev: right source, of attributions found",
    "Entity sentiment, macro F1": "NewsMTSC dev: macro F1, targets found as entities",
}


def build_summary_report(reports: Iterable[Report]) -> Report:
    estimates = {name: cells[-1] for report in reports for name, cells in report.rows.items()}
    return Report(
        "Summary, with 95% intervals",
        ["Labels", "Ours"],
        {
            name: ["model-labelled" if source.startswith(_RATED) else "people's", estimates[source]]
            for name, source in _SOURCE_ROWS.items()
        },
    )
