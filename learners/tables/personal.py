"""Telling which columns hold people's names, addresses, phone numbers, mail addresses or personal numbers."""

import re
import unicodedata
from collections.abc import Callable, Collection

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from learners.tables import personal_words as known
from learners.tables.kinds import words_of
from learners.tables.values import NO_QUANTITY

NAMES, ADDRESSES, PHONES, MAILS = "people's names", "addresses", "phone numbers", "mail addresses"
NUMBERS = "personal numbers"

_SAMPLE = 100  # different cells
_LONGEST = 150  # a longer cell is a text, whatever it mentions
_ENOUGH = 0.3  # of the sample; one column may mix mail addresses, phone numbers and remarks
_FEWEST_NAMES = 3
_FEWEST_OF_A_ROLE = 8  # fewer values under "customer" are kinds of customer
_ANSWERS = {"yes", "no", "y", "n", "true", "false", "t", "f", "ja", "nein", "oui", "non", "si"}

_MAIL = re.compile(r"[\w.+'-]@[\w-]+(\.[\w-]+)*\.[^\W\d]{2,}")
_PHONE = re.compile(
    r"""((tel|phone|mobile|fax)\W*)?
    (   \+[1-9](?!\d*\.\d*$)([ ()./-]{0,2}\d){8,14}  # with a country's code, but no decimal number
    |   (1[ .-])?(\(\d{3}\)\ ?|\d{3}[ .-])\d{3}[.-]\d{4}  # North America
    |   \(?0(?!\d[./-]\d\d[./-]\d{4})[1-9]([ ()./-]{0,3}\d){7,9}\d  # with a trunk prefix, but no date
    |   \(\d{2,3}\)\ ?\d{3,5}[ -]\d{4}
    )(\ ?(x|ext\.?)\ ?\d+)?""",
    re.VERBOSE,
)
_STREET = re.compile(
    r"""(^|,\ )\d+[a-z]?,?\ ([\w.'-]+\ ){1,3}
        (street|st|road|rd|avenue|ave|lane|ln|drive|dr|boulevard|blvd|way|court|ct|place|pl|close|terrace|crescent
        |square|highway|hwy|parkway|circle|gardens)\b\.?($|,|\ (apt|suite|unit|flat|\#)|.*\d)
    |   (strasse|str\.|weg|gasse|platz|allee|straat|laan|gracht|gatan|vagen|gade|vej|veien|katu)\ \d+[a-z]?($|,|\ \d)
    |   ^\d+\w*,?\ (rue|avenue|boulevard|chemin|impasse|allee)\ \w
    |   ^(calle|avenida|carrer|paseo|via|viale|piazza|corso|rua|ul\.|ул\.|улица)\ \D{3,40}\ \d+[a-z]?($|,)
    |   \bp\.?\ ?o\.?\ box\ \d
    |   ,\ [a-z]{2}\ \d{5}(-\d{4})?$
    |   \d丁目|[路街]\d+号""",
    re.VERBOSE,
)
_NAME = re.compile(r"[^\W\d_]+([ ,.'’-]+[^\W\d_]+){0,4}\.?")
_TITLE = re.compile(r"(^|, )(mr|mrs|ms|miss|dr|prof|herr|frau|mme|sra?)\.? [^\W\d]")
_EAST_ASIAN_NAME = re.compile(f"({'|'.join(sorted(known.EAST_ASIAN_FAMILY_NAMES))}) ?[一-鿿가-힣]{{1,2}}")
_LONG_ENOUGH_TO_JOIN = 5  # as in "homephone" or "Telefonnummer"; "tel" would be found in "hotel"


def personal_details(header: str, cells: pa.ChunkedArray) -> str:
    """Return what a column seems to hold, such as "phone numbers", or nothing if it is no personal detail."""
    sample = _sample(cells)
    # A capital inside a word parts it in "patientName", but not in "WhatsApp".
    return _by_header(header, sample) or _by_header(header.lower(), sample) or _by_content(sample)


def _sample(cells: pa.ChunkedArray) -> list[str]:
    distinct = pc.unique(cells)
    places = np.linspace(0, len(distinct) - 1, min(len(distinct), _SAMPLE)).astype(int)
    texts = (_plain(text[: _LONGEST + 1]) for text in distinct.take(places).to_pylist())
    return [text for text in texts if text and text not in NO_QUANTITY]


def _plain(text: str) -> str:
    text = " ".join(text.casefold().split())
    if text.isascii():
        return text
    letters = (letter for letter in unicodedata.normalize("NFKD", text) if not "\u0300" <= letter <= "\u036f")
    return unicodedata.normalize("NFC", "".join(letters))


def _by_header(header: str, sample: list[str]) -> str:
    """The cells only have to be able to be what the header says: "phone" may also be "mobile" or "landline"."""
    words = _header_words(header)
    if not words or words[0] in known.YES_OR_NO:
        return ""

    def mostly(test: Callable[[str], object]) -> bool:
        return _share(test, sample) >= 0.5 or not sample

    if not known.MAIL.isdisjoint(words) and words[-1] in known.ADDRESS:
        words = words[:-1]
    if _is_about(known.MAIL, words) and mostly(lambda text: "@" in text and " " not in text):
        return MAILS
    if _is_about(known.PHONE | {"contact"}, words) and mostly(lambda text: sum(map(str.isdecimal, text)) >= 7):
        return PHONES
    if _names_a_personal_number(words) and mostly(lambda text: sum(map(str.isdecimal, text)) >= 6):
        return NUMBERS
    if _is_about(known.ADDRESS, words) and mostly(lambda text: len(text) > 5 and _has_letters(text)):
        return ADDRESSES
    if _names_people(words) and mostly(lambda text: _has_letters(text) and text not in _ANSWERS):
        return NAMES
    if words[-1] in known.PERSON and words[-1] != "subject" and len(sample) >= _FEWEST_OF_A_ROLE:
        return NAMES if mostly(lambda text: " " in text and _NAME.fullmatch(text)) else ""
    return ""


def _header_words(header: str) -> list[str]:
    words = words_of(re.sub(r"\d+|\(.*\)", " ", unicodedata.normalize("NFC", header)))
    return [word for word in _plain(words).split() if word not in known.FILLERS and word != "#"]


def _is_about(subjects: Collection[str], words: list[str]) -> bool:
    """Whether a header's main word is one of the subjects: so in "mobile phone", but not in "phone type"."""
    about_whom = known.PERSON | known.PART_OF_A_NAME
    main = next((word for word in reversed(words) if word not in about_whom or word in subjects), "")
    main = re.sub("(number|nummer|号码|番号|번호)$", "", main)
    joinable = (subject for subject in subjects if len(subject) >= _LONG_ENOUGH_TO_JOIN or not subject.isascii())
    return main in subjects or main.endswith(tuple(joinable))


def _names_a_personal_number(words: list[str]) -> bool:
    return _is_about(known.PERSONAL_NUMBER, words) or " ".join(words[-2:]) in known.PERSONAL_NUMBER_PHRASES


def _names_people(words: list[str]) -> bool:
    if _is_about(known.NAME_OF_A_PERSON, words) or words in (["first"], ["last"]):
        return True
    about_whom = known.PERSON | known.PART_OF_A_NAME
    if words[-1].removesuffix("name") in about_whom and words[-1].endswith("name"):
        return True
    others = [word for word in words if word not in known.NAME_OF_ANYTHING]
    return len(others) < len(words) and (not others or others[-1] in about_whom)


def _by_content(sample: list[str]) -> str:
    short = [text if len(text) <= _LONGEST else "" for text in sample]
    mails = _share(_is_mail, short)
    phones = _share(_PHONE.fullmatch, short)
    if mails + phones >= _ENOUGH:
        return MAILS if mails >= phones else PHONES
    if not any(map(_has_letters, short)):
        return ""
    if _share(_STREET.search, short) >= _ENOUGH:
        return ADDRESSES
    names = _share(_is_a_name, short)
    return NAMES if names >= _ENOUGH and round(names * len(short)) >= _FEWEST_NAMES else ""


def _is_mail(text: str) -> bool:
    return "@" in text and len(text.split()) <= 6 and bool(_MAIL.search(text))


def _is_a_name(text: str) -> bool:
    if _TITLE.search(text) and len(text.split()) <= 6:
        return True
    if not _NAME.fullmatch(text):
        return False
    words = re.findall(r"\w+", text)
    given = words[0] if "," not in text else re.findall(r"\w+", text.partition(",")[2])[0]
    family = {words[0], words[-1]}
    return given in known.GIVEN_NAMES or bool(family & known.FAMILY_NAMES or _EAST_ASIAN_NAME.fullmatch(text))


def _has_letters(text: str) -> bool:
    return any(map(str.isalpha, text))


def _share(test: Callable[[str], object], sample: list[str]) -> float:
    return sum(bool(test(text)) for text in sample) / max(len(sample), 1)
