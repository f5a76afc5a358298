"""The stages of the papers' systems, as a bundle's manifest lays them out."""

from typing import Any

from wordofmouth.errors import WomError
from wordofmouth.models.bundle import MANIFEST, Bundle
from wordofmouth.research.ensemble.rules import Rule, above
from wordofmouth.research.ensemble.similarities import weighted
from wordofmouth.research.experts.ensembles import (
    EnsembleDetector,
    EnsembleSelector,
    EnsembleTracker,
)
from wordofmouth.research.experts.panel import Panel
from wordofmouth.research.experts.responder import ConsensusResponder, SamplingResponder

_ENSEMBLES = {"detect": EnsembleDetector, "track": EnsembleTracker, "select": EnsembleSelector}


def load_stages(bundle: Bundle) -> dict[str, Any]:
    """Whichever of detect, track, select and respond the bundle has."""
    panel = Panel(bundle.folder)
    try:
        return {name: _stage(name, plan, panel) for name, plan in bundle.manifest["stages"].items()}
    except (AttributeError, KeyError, TypeError, ValueError) as error:
        raise WomError(
            f"The stages in {bundle.folder / MANIFEST} are damaged. Run `wom train` again."
        ) from error


def _stage(name: str, plan: dict[str, Any], panel: Panel) -> Any:
    experts = plan["experts"]
    if name != "respond":
        return _ENSEMBLES[name](panel, experts, Rule.from_json(plan["rule"], len(experts)))
    similarities = weighted(plan["similarities"])
    if sampling := plan.get("sampling"):
        counts = int(sampling["samples"]), int(sampling["precedents"])
        return SamplingResponder(panel, experts, *counts, similarities)
    selectors = [
        EnsembleSelector(panel, [selector], above(float(threshold)))
        for selector, threshold in plan["selectors"].items()
    ]
    return ConsensusResponder(panel, experts, selectors, int(plan["beams"]), similarities)
