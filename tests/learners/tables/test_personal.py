import pyarrow as pa
import pytest

from learners.tables.personal import ADDRESSES, MAILS, NAMES, NUMBERS, PHONES, personal_details

RARE_NAMES = [f"{given} {family}" for given in ("Oriel", "Tamsin", "Bexley") for family in ("Quill", "Varga", "Okoro")]
DIGITS = ["2025550100", "2025550101"]


def details(header, cells):
    return personal_details(header, pa.chunked_array([cells], pa.string()))


@pytest.mark.parametrize(
    ("headers", "cells", "expected"),
    [
        (
            "Name|patient name|PATIENT_NAME|patientName|patientname|Name of the patient|first_name|Last|surname 2|"
            "Mother's maiden name|next of kin name|name_last|emergency contact name|Nachname|Patientenname|Prénom|"
            "nom de famille|nombre del paciente|Apellidos|cognome|Фамилия|患者姓名|氏名|이름|Full name (optional)",
            ["Quill", "Varga"],
            NAMES,
        ),
        ("doctor|referring physician|Customer|next of kin", RARE_NAMES, NAMES),
        (
            "address|Address Line 1|home_address|street|addr2|Straße|Wohnadresse|Dirección|endereço|Адрес|家庭住址",
            ["The Old Mill, Sampletown", "Rose Cottage"],
            ADDRESSES,
        ),
        (
            "phone|Phone #|Tel.|mobile no|homephone|phone_home|contact number|Telefonnummer|Téléphone|"
            "número de teléfono|Телефон|電話番号|手机号码|WhatsApp",
            DIGITS,
            PHONES,
        ),
        ("email|E-Mail|email address|courriel|correo electrónico", ["someone@localhost"], MAILS),
        ("NHS number|passport no|Social Security #|patient IBAN|Versichertennummer", ["999 000 0001"], NUMBERS),
        ("email", ["", "NA"], MAILS),
    ],
)
def test_a_header_tells_in_many_spellings_and_languages(headers, cells, expected):
    assert [header for header in headers.split("|") if details(header, cells) != expected] == []


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["Mary Quill", "Oriel Smith", "Varga, Peter", "Tamsin Okoro", "Bexley Quill"], NAMES),
        (["JÜRGEN", "Zoltan", "maria", "José"], NAMES),
        (["Quill, Mr. Oriel", "Varga, Mrs. Tamsin (Bexley)", "Dr Okoro"], NAMES),
        (["王小明", "李华", "田中 太郎"], NAMES),
        (["12 Example Road, Sampletown", "7b Old Mill Lane"], ADDRESSES),
        (["Beispielstraße 5, 12345 Musterstadt"], ADDRESSES),
        (["3 rue de l'Exemple"], ADDRESSES),
        (["Calle del Ejemplo, 12"], ADDRESSES),
        (["+442079460000"], PHONES),
        (["+49 (30) 1234-567"], PHONES),
        (["(202) 555-0100", "202.555.0101 x12"], PHONES),
        (["020 7946 0000", "07700900123", "01 23 45 67 89"], PHONES),
        (["Sample Person <person@example.org>", "020 7946 0000", "ask at the desk", "by post"], MAILS),
        ([""] * 5000 + ["person@example.org"], MAILS),
    ],
)
def test_cells_tell_without_a_header(cells, expected):
    assert details("column 1", cells) == expected


@pytest.mark.parametrize(
    ("headers", "cells"),
    [
        ("drug name|product name|company_name|file name|nom du produit|Produktname|city|hotel|subject", RARE_NAMES),
        ("phone type|phone|contact|mobile|cell", ["mobile", "landline"]),
        ("has email|email|own_telephone|name known|phone|address|first", ["yes", "no"]),
        ("has email|phone type|address type", [""]),
        ("NHS cost|phone calls|mobile data bytes|revenue|nombre|nombre de visites|hotel", DIGITS),
        ("address", ["U", "R"]),
        ("customer", ["small business", "large business", "private person"]),
        ("city", ["San Jose", "St John", "Charlotte", "Santa Maria", "Victoria", "Paris"]),
        ("race", ["White", "Black", "Brown"]),
        ("seen", ["01.02.2024", "01-02-2024", "2024-01-13", "01/02/2024 10"]),
        ("change", ["+1234567.891", "0.123456789", "+12", "012.3456789"]),
        ("dose", ["2 tablets per day", "1 first place finish", "via tube 2 times"]),
        ("email|note", ["Please write to help@example.org about the bill that came last week"]),
    ],
)
def test_ordinary_columns_are_not_personal(headers, cells):
    assert [header for header in headers.split("|") if details(header, cells)] == []
