"""From TOML, as people save it, to a checked sweep."""

from pipeline.config.loading import Config, load

__all__ = ["Config", "load"]
