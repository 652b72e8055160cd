"""Writes the JSON file that goes with an extractor."""

from pathlib import Path

import numpy as np

from showtell_common.features.spaces import FeatureSpace, SpaceCalibration
from showtell_vision.features.extractor import SIGNATURE_TOLERANCE, Extractor, Record, signature


def write_record(
    fitted: SpaceCalibration, space: FeatureSpace, extractor: Extractor, out: Path
) -> Path:
    """The signature is kept while it holds, or every user's vectors would be computed anew."""
    present = signature(extractor)
    before = space.calibration.signature if isinstance(space.calibration, Record) else []
    holds = len(before) == len(present) and np.linalg.norm(present - before) < SIGNATURE_TOLERANCE
    record = Record(
        **dict(fitted), signature=before if holds else [round(v, 3) for v in present.tolist()]
    )
    out.mkdir(parents=True, exist_ok=True)
    path = out / f"{space.kind}.json"
    path.write_text(record.model_dump_json(indent=1) + "\n", encoding="utf-8")
    return path
