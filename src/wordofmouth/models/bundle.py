"""A model bundle: a folder with a manifest and the files that it names."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from wordofmouth.errors import WomError
from wordofmouth.files import read_json

FORMAT_VERSION = 1
MANIFEST = "manifest.json"
DEFAULT_FOLDER = Path(__file__).parent / "default"


@dataclass(frozen=True)
class Bundle:
    folder: Path
    manifest: dict[str, Any]

    @classmethod
    def open(cls, folder: str | Path | None = None) -> "Bundle":
        """The bundle in `folder`, or the shipped one."""
        folder = DEFAULT_FOLDER if folder is None else Path(folder)
        if not (folder / MANIFEST).is_file():
            raise WomError(
                f"{folder} is not a model bundle: it has no {MANIFEST}. "
                "Point --model at a folder that `wom train` wrote, or leave it out."
            )
        manifest = read_json(folder / MANIFEST)
        version = manifest.get("format_version") if isinstance(manifest, dict) else None
        if version != FORMAT_VERSION:
            raise WomError(
                f"{folder} has bundle format {version}, and this release reads {FORMAT_VERSION}. "
                "Upgrade wordofmouth, or train the bundle again."
            )
        return cls(folder, manifest)

    def providing(self, part: str) -> "Bundle":
        """This bundle if its manifest has `part`, and otherwise the shipped one."""
        return self if part in self.manifest else Bundle.open()
