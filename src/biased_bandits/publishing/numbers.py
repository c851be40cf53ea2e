"""Numbers as a reader sees them."""

import math
import re

MISSING = "n/a"
_SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


def readable(number: float, spec: str = "") -> str:
    """Typeset a number by a format spec, or else to four significant digits or a whole number."""
    if math.isnan(number):
        return MISSING
    if math.isinf(number):
        return "∞" if number > 0 else "−∞"
    if spec.endswith("d"):
        number = round(number)
    text = format(number, spec or (",.0f" if 1000 <= abs(number) < 1e12 else ",.4g"))
    text = re.sub(r"^-(?=[0.%]+$)", "", text)
    text = re.sub(r"e([+-]\d+)", lambda m: " × 10" + str(int(m[1])).translate(_SUPERSCRIPTS), text)
    return text.replace("-", "−")
