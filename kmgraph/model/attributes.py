"""Facts about a whole mesh, such as its cost, and the limits that a buyer sets on them."""

from dataclasses import dataclass

from kmgraph.errors import InputError
from kmgraph.model.names import fold, quoted
from kmgraph.model.scorecard import Attributes

Value = bool | int | float | str

_TRUTHS = {"true": "yes", "false": "no"}


@dataclass(frozen=True, slots=True)
class Limit:
    """What an attribute has to be. A mesh that does not state the attribute breaks the limit."""

    attribute: str
    at_most: float | None = None
    at_least: float | None = None
    equals: Value | None = None

    def __str__(self) -> str:
        bounds = {"is at least": self.at_least, "is at most": self.at_most, "is": self.equals}
        said = (f"{words} {shown(value)}" for words, value in bounds.items() if value is not None)
        return f"{self.attribute} {' and '.join(said)}"

    def check(self) -> None:
        """Raise `InputError` unless some value could keep this limit."""
        name = f"The limit on {quoted(self.attribute)}"
        bounds = [bound for bound in (self.at_least, self.at_most) if bound is not None]
        if not bounds and self.equals is None:
            raise InputError(f"{name} needs a least value, a most or a value to equal.")
        if None in map(number_in, bounds):
            raise InputError(f"{name} needs finite numbers as its bounds.")
        if bounds != sorted(bounds):
            raise InputError(f"{name} has its least value above its most. Swap them.")

    def broken_by(self, attributes: Attributes) -> str | None:
        """Say how a mesh's attributes break this limit, or return None if they keep it.

        >>> Limit("Cost", at_most=1e5).broken_by({"cost": 120000})
        'Cost is 120,000, above the limit of 100,000'
        """
        value = value_of(attributes, self.attribute)
        if value is None:
            return f"{self.attribute} is not known"
        number, fault = number_in(value), None
        if self.equals is not None and _comparable(value) != _comparable(self.equals):
            fault = f"not {shown(self.equals)}"
        elif number is None:
            fault = None if self.at_most is self.at_least is None else "which is not a number"
        elif self.at_most is not None and number > self.at_most:
            fault = f"above the limit of {shown(self.at_most)}"
        elif self.at_least is not None and number < self.at_least:
            fault = f"below the limit of {shown(self.at_least)}"
        return fault and f"{self.attribute} is {shown(value)}, {fault}"


def value_of(attributes: Attributes, name: str) -> Value | None:
    """Return the attribute of that name, whatever its case."""
    if name in attributes:
        return attributes[name]
    return next((value for key, value in attributes.items() if fold(key) == fold(name)), None)


def number_in(value: Value | None) -> float | None:
    """Return a value if it is a finite number."""
    if isinstance(value, bool) or not isinstance(value, int | float):
        return None
    return float(value) if abs(value) < 1e300 else None


def shown(value: Value) -> str:
    """Return a value as people write it.

    >>> shown(120000.0), shown(0.25), shown(True)
    ('120,000', '0.25', 'yes')
    """
    if isinstance(value, bool):
        return "yes" if value else "no"
    return value if isinstance(value, str) else f"{value:,.15g}"


def _comparable(value: Value) -> str:
    text = fold(shown(value))
    return _TRUTHS.get(text, text) if number_in(value) is None else text.replace(",", "")
