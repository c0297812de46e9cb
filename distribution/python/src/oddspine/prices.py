"""Exact prices, as the gateway writes them."""

from abc import ABC
from decimal import Decimal
from fractions import Fraction
from typing import TYPE_CHECKING, Any, Literal, TypeAlias, TypeVar

import msgspec

from .errors import Unavailable

Format: TypeAlias = Literal["decimal", "american", "fractional", "probability"]

if TYPE_CHECKING:
    Price: TypeAlias = Decimal | Fraction
else:

    class Price(ABC):  # noqa: B024
        """A Decimal, or a Fraction for fractional odds. msgspec decodes no union of the two."""

    Price.register(Decimal)
    Price.register(Fraction)

T = TypeVar("T")


def _read_price(_: type, text: Any) -> Price:
    if not isinstance(text, str):
        raise TypeError("a price is not a string")
    try:
        return Fraction(text) if "/" in text else Decimal(text)
    except ArithmeticError:
        raise ValueError(f"{text[:40]!r} is not a price") from None


def convert(fields: object, model: type[T]) -> T:
    """Makes a model of decoded JSON."""
    try:
        return msgspec.convert(fields, model, dec_hook=_read_price)
    except msgspec.ValidationError as error:
        raise Unavailable(f"unreadable reply: {error}") from None


def write_number(number: Price | int | float | str) -> str:
    """Writes a price or an amount with no exponent."""
    if isinstance(number, Fraction):
        return f"{number.numerator}/{number.denominator}"
    return number if isinstance(number, str) else format(Decimal(str(number)), "f")
