"""The base class of a config's sections. An error names its key, and suggests a known one.

class Settings(Section):
    cards: Annotated[Axis, read_by(whole_axis, least=1)]
    ties: Annotated[tuple[Ties, ...], read_by(word_axis, words=Ties)] = (Ties.DISCARD,)
    ranges: Switch = True

settings = Settings.read("bidding", section)
"""

from collections.abc import Callable, Mapping
from typing import Annotated, Any, Self

from pydantic import BaseModel, ConfigDict, PlainValidator, ValidationError, model_validator

from gamesweep.solvers.errors import InputError
from gamesweep.solvers.numbers import parse_switch, quoted, unknown


def read_by(parse: Callable[..., Any], /, **options: Any) -> PlainValidator:
    """Return a Pydantic validator that parses a config field with `parse(value, **options)`.

    `parse` raises `InputError` for a bad value.
    """
    return PlainValidator(lambda value: parse(value, **options))


Switch = Annotated[bool, read_by(parse_switch)]


class Section(BaseModel):
    model_config = ConfigDict(frozen=True, arbitrary_types_allowed=True)

    @classmethod
    def read(cls, name: str, section: Mapping[str, Any]) -> Self:
        """Validate the section called `name`, and raise `InputError` for its first mistake."""
        try:
            return cls.model_validate(section)
        except ValidationError as error:
            raise InputError(_message(name, error.errors()[0])) from None

    @classmethod
    def known_keys(cls) -> list[str]:
        return [field.alias or key for key, field in cls.model_fields.items()]

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_keys(cls, section: Any) -> Any:
        known = cls.known_keys()
        if not isinstance(section, Mapping):
            raise InputError(f"{quoted(section)} is not a table: give the keys {', '.join(known)}")
        for key in section:
            if key not in known:
                raise unknown("key", key, known)
        return section


def _message(name: str, fault: Mapping[str, Any]) -> str:
    place = ".".join([name, *map(str, fault["loc"])])
    if fault["type"] == "missing":
        return f"{place} is missing: add it to the config"
    if fault["type"] == "value_error":
        return f"{place}: {fault['ctx']['error']}"
    return f"{place}: {quoted(fault['input'])} is not valid. {fault['msg']}"
