"""A model bundle: a folder with a manifest and the files that it names."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from wordofmouth.errors import WomError
from wordofmouth.files import read_json

FORMAT_VERSION = 1
MANIFEST = "manifest.json"
SHIPPED_FOLDER = Path(__file__).parent / "bundles"
SHIPPED = ("english", "fast", "multilingual")
MODEL_VARIABLE = "WOM_MODEL"


@dataclass(frozen=True)
class Bundle:
    folder: Path
    manifest: dict[str, Any]

    @classmethod
    def open(cls, model: str | Path | None = None) -> "Bundle":
        """A shipped bundle by its name, or the one in a folder. With neither, the default."""
        model = model or os.environ.get(MODEL_VARIABLE) or SHIPPED[0]
        folder = SHIPPED_FOLDER / model if str(model) in SHIPPED else Path(model)
        if not (folder / MANIFEST).is_file():
            raise WomError(
                f"{folder} is not a model bundle: it has no {MANIFEST}. "
                f"Give --model one of {', '.join(SHIPPED)}, or a folder that `wom train` wrote."
            )
        manifest = read_json(folder / MANIFEST)
        version = manifest.get("format_version") if isinstance(manifest, dict) else None
        if version != FORMAT_VERSION:
            raise WomError(
                f"{folder} has bundle format {version}, and this release reads {FORMAT_VERSION}. "
                "Upgrade wordofmouth, or train the bundle again."
            )
        if "encoder" in manifest:
            raise WomError(
                f"{folder} has an encoder of wordofmouth 0.1.0, which this release cannot run. "
                "Rebuild it with `wom train recipes/fast.toml`, or use --model fast."
            )
        return cls(folder, manifest)

    @property
    def name(self) -> str:
        """What `open` takes to give this bundle."""
        return self.folder.name if self.folder.parent == SHIPPED_FOLDER else str(self.folder)

    def providing(self, part: str) -> "Bundle":
        """This bundle if its manifest has `part`, and otherwise a shipped one that has."""
        if part in self.manifest:
            return self
        return next(b for b in map(Bundle.open, (None, *SHIPPED)) if part in b.manifest)
