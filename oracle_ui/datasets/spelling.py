"""Comparing names as a reader sees them, so that no two labels can be mistaken for each other."""

import unicodedata

import regex

from oracle_ui.errors import InvalidInput

# U+2800, the empty Braille cell, shows nothing either.
INVISIBLE = regex.compile(r"[\p{Default_Ignorable_Code_Point}\p{Cc}\p{Cf}\u2800]")
# Joiners and variation selectors are part of Persian and Indic words and of emoji. The rest only mislead.
STRAY = regex.compile(rf"(?![\u200c\u200d\p{{Variation_Selector}}\U000e0020-\U000e007f]){INVISIBLE.pattern}")


def tidy_name(typed: str) -> str:
    """Return a name with single spaces and without stray invisible characters. Refuse one that shows nothing."""
    name = " ".join(STRAY.sub("", " ".join(typed.split())).split())
    if not appearance(name):
        raise InvalidInput("A label's name needs a character that can be seen.")
    return unicodedata.normalize("NFC", name)


def appearance(name: str) -> str:
    """Return the same text for names that differ only in case, spacing, invisible characters or look-alike letters."""
    visible = INVISIBLE.sub("", " ".join(name.split()))
    letters = "".join(map(_as_ascii, unicodedata.normalize("NFKD", visible)))
    return " ".join(letters.casefold().split())


def _as_ascii(character: str) -> str:
    """Return the ASCII character that Unicode lists as confusable with this one. ASCII's own 1, l and I stay apart."""
    if character.isascii():
        return character
    from confusable_homoglyphs.confusables import confusables_data  # slow to load, and most names never need it

    twins = [twin["c"] for twin in confusables_data.get(character, ()) if twin["c"].isascii()]
    if twins == ["l"] and character.isupper():
        return "I"  # the list files every upright stroke under l
    return twins[0] if twins else character
