"""Load a config from TOML or a dict, validate it, and plan its partitions."""

from gamesweep.pipeline.config.loading import Config, load

__all__ = ["Config", "load"]
