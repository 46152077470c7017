"""The games. Each package here is a `plan.Game`, named after its config section."""

from gamesweep.pipeline.plan import Games

GAMES = Games(__name__)
