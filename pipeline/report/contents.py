"""Find the report's chapters: the `CHAPTER` of each package `report/<game>`."""

import importlib
import pkgutil
from pathlib import Path

from gamesweep.pipeline.report.chapter import Chapter

_PACKAGES = [
    importlib.import_module(f"{__package__}.{module.name}")
    for module in pkgutil.iter_modules([str(Path(__file__).parent)])
    if module.ispkg
]
CHAPTERS: list[Chapter] = sorted(
    (package.CHAPTER for package in _PACKAGES if hasattr(package, "CHAPTER")),
    key=lambda chapter: chapter.place,
)
