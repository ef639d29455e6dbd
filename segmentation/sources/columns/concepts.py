"""What a column's name says, as concepts: "Kundennummer" and "cust_id" are both customer and id."""

import re
from functools import lru_cache

from segmentry.sources.columns.vocabulary import name_words, phrase_words
from segmentry.sources.words import unaccented

CURRENCY_CODES = (
    "aed ars aud bgn brl cad chf clp cny cop czk dkk egp eur gbp hkd huf idr ils inr isk jpy kes "
    "krw kwd mxn myr ngn nok nzd php pkr pln ron rub sar sek sgd thb try twd uah usd vnd zar"
)

_CONCEPT_OF = {word: concept for concept, words in name_words().items() for word in words}
_CONCEPT_OF |= dict.fromkeys(CURRENCY_CODES.split(), "denomination")
# "Total incl. tax" is a total, and "Total tax" is not.
_TAX, _INCLUDING, _EXCLUDING = map(phrase_words, ("tax", "including", "excluding"))
_WITH_TAX = re.compile(rf"\b(({_INCLUDING})( of)? ({_TAX})|({_TAX}) (incl|included)|kdv dahil)\b")
_QUALIFIER = re.compile(
    rf"\b(({_INCLUDING}|{_EXCLUDING})( of)? ({_TAX}|discounts?|shipping)|({_TAX}) excl(uded)?)\b"
)
_UNSPACED = "\u3040-\u30ff\u3400-\u9fff"
"""Chinese and Japanese letters, whose words have no spaces between them."""
_UNSPACED_WORD = re.compile(
    "({})".format(
        "|".join(sorted(filter(re.compile(f"[{_UNSPACED}]").match, _CONCEPT_OF), key=len)[::-1])
    )
)
_LONGEST_NAME = 200


def words_of(name: str) -> list[str]:
    """The words of a name in lower case, however they were joined."""
    plain = unaccented(name[:_LONGEST_NAME].replace("º", "").replace("°", ""))
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})", " ", plain).lower()
    spaced = re.sub(r"\b(bill|sold)[\W_]?to\b", r"\1to", spaced)
    if not spaced.isascii():
        spaced = _UNSPACED_WORD.sub(r" \1 ", spaced)
    return [
        word for run in re.findall(r"[^\W\d_]+|\d+|[#%]", spaced) for word in _unglue(run) or [run]
    ]


@lru_cache(maxsize=4096)
def concepts_of(name: str) -> frozenset[str]:
    """What a name's words stand for, with "unknown" for any that is not listed."""
    words = _QUALIFIER.sub("gross", _WITH_TAX.sub("brutto", " ".join(words_of(name)))).split()
    return frozenset(_CONCEPT_OF.get(word, "unknown") for word in words) - {"filler"}


@lru_cache(maxsize=4096)
def _unglue(run: str, is_first: bool = True) -> tuple[str, ...]:
    """The listed words that make up a run such as customerid, if some do."""
    if run in _CONCEPT_OF and (is_first or len(run) > 2 or run in ("id", "no", "nr", "at", "dt")):
        return (run,)
    for cut in range(min(len(run) - 2, 14), 2, -1):
        if run[:cut] in _CONCEPT_OF and (rest := _unglue(run[cut:], is_first=False)):
            return (run[:cut], *rest)
    return ()
