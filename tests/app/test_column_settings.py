"""What a person has declared or typed about a table stays until they change it."""

import json
import random

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from oracle_ui.datasets.models import Column
from tests.app.test_importing import previewed, workbook
from tests.support.team import run_jobs

PRESSURES = [999 if row % 20 == 0 else 60 + row % 40 for row in range(240)]
VISITS = {"pressure": PRESSURES, "grade": [row % 3 for row in range(240)], "ward": ["a", "b"] * 120}
TABLE = "\n".join([",".join(VISITS), *(",".join(map(str, row)) for row in zip(*VISITS.values(), strict=True))])
DATES = "visit,age\n03/04/2024,50\n05/06/2024,61\n01/02/2024,44\n"
GRADES = {"kind": "ordered", "values": ["2 = mild", "0 = bad", "1", "7 = unheard of"], "title": "Grade", "unit": "pt"}


def change(team, name, **fields):
    columns = team.admin.ok("post", f"{team.api}columns/", [{"name": name, **fields}])
    return next(column for column in columns if column["name"] == name)


def column_of(team, name):
    return change(team, name)


def send_columns(team, fields):
    shown = team.admin.get(f"{team.pages}columns/").context["shown"]
    return team.admin.submit(f"{team.pages}columns/", {"shown": shown, **fields})


def dictionary(text):
    return {"file": SimpleUploadedFile("dictionary.csv", text.encode())}


def logged(team):
    return [event["detail"] for event in team.admin.ok("get", f"{team.api}audit/")["results"]]


@pytest.fixture
def visits(admin):
    return admin.upload(TABLE, columns=[{"name": "pressure", "missing_codes": ["999"]}, {"name": "grade", **GRADES}])


def test_no_run_of_kinds_loses_a_code_a_name_an_order_or_a_unit(visits):
    before, draw = column_of(visits, "grade"), random.Random(0)
    for kind in draw.choices(["number", "category", "ordered", "text", "id"], k=25):
        pressure = change(visits, "pressure", kind=kind, use="ignored")
        assert (pressure["missing_codes"], pressure["profile"]["missing"]) == (["999"], 12), kind
        grade = change(visits, "grade", kind=kind, use="ignored")
        listed = kind in ("category", "ordered")
        assert grade["values"] == (["2", "0", "1", "7"] if listed else []), kind
        assert grade["value_names"] == (before["value_names"] if listed else {}), kind
    assert change(visits, "grade", kind="ordered", use="used") == before


def test_a_declared_word_stays_missing_where_the_readers_own_becomes_a_value(admin):
    team = admin.upload("a,b\n1,1\n2,2\nunknown,unknown\n")
    assert change(team, "a", kind="category")["values"] == ["1", "2", "unknown"]
    change(team, "a", missing_codes=["unknown"])
    change(team, "a", kind="number")
    assert change(team, "a", kind="category")["values"] == ["1", "2"]
    assert change(team, "a", missing_codes=[])["values"] == ["1", "2", "unknown"]


def test_a_code_covers_its_other_spellings_under_another_kind_too(admin):
    team = admin.upload("a,b\n1.5,x\n999.0,y\n999,x\n", columns=[{"name": "a", "missing_codes": ["999"]}])
    assert change(team, "a", kind="category")["values"] == ["1.5"]


def test_a_column_stored_without_declarations_keeps_them_too(visits):
    for column in Column.objects.all():
        column.stored_format.pop("declared", None)
        column.save()
    assert change(visits, "pressure", kind="category")["missing_codes"] == ["999"]
    change(visits, "grade", kind="number")
    assert change(visits, "grade", kind="category")["values"] == ["2", "0", "1", "7"]


def test_a_value_that_was_missing_for_a_while_regains_its_place_and_name(visits):
    before = column_of(visits, "grade")
    assert change(visits, "grade", missing_codes=["0"])["values"] == ["2", "1", "7"]
    assert change(visits, "grade", missing_codes=[]) == before


def test_stray_cells_are_missing_only_if_that_reading_is_chosen(admin):
    content = "\n".join(["level,b", *(f"{row}.5,{row % 2}" for row in range(30)), "<0.5,1", "999,0"])
    as_text = {"name": "level", "reading": "text", "missing_codes": ["<0.5", "999"]}
    assert column_of(admin.upload(content, columns=[as_text]), "level")["missing_codes"] == ["999"]
    team = admin.upload(content, columns=[{"name": "level", "reading": "point"}])
    change(team, "level", kind="text")
    assert change(team, "level", kind="number")["missing_codes"] == ["<0.5"]


def test_columns_that_are_sent_back_as_read_stay_as_they_are(visits):
    columns, setup = visits.admin.ok("get", f"{visits.api}columns/"), visits.dataset.setup
    assert visits.admin.ok("post", f"{visits.api}columns/", columns) == columns
    visits.dataset.refresh_from_db()
    assert visits.dataset.setup == setup


def test_a_name_goes_only_when_it_is_deleted(visits):
    assert len(change(visits, "grade", values=["0", "1", "2", "7"])["value_names"]) == 3
    assert list(change(visits, "grade", values=["0", "1", "2 =", "7 ="])["value_names"]) == ["0"]
    send_columns(visits, {"values-1": "0\r\n1 = fair\r\n2\r\n7"})
    assert column_of(visits, "grade")["value_names"] == {"1": "fair"}


def test_values_for_a_number_are_refused(visits):
    response = visits.admin.post(f"{visits.api}columns/", [{"name": "pressure", "values": ["60 = low"]}])
    assert "isn't a category" in response.json()["detail"]


def test_a_dictionary_adds_to_what_was_declared_and_to_what_is_typed_beside_it(visits):
    text = 'column,kind,values,missing\npressure,category,,"60, 61"\ngrade,,2;0;1 = fair;7,\n'
    send_columns(visits, {"title-2": "Ward", **dictionary(text)})
    assert column_of(visits, "pressure")["missing_codes"] == ["999", "60", "61"]
    assert column_of(visits, "grade")["value_names"] == {"2": "mild", "0": "bad", "1": "fair", "7": "unheard of"}
    assert column_of(visits, "ward")["title"] == "Ward"


def test_declarations_outlast_an_append(visits):
    change(visits, "ward", values=["b = Surgery", "a"])
    visits.append("pressure,grade,ward\n999,1,c\n")
    change(visits, "ward", kind="text")
    ward = change(visits, "ward", kind="category")
    assert (ward["values"], ward["value_names"]) == (["b", "a", "c"], {"b": "Surgery"})


def test_erasing_reaches_the_values_that_are_kept_for_another_kind(admin):
    team = admin.upload(
        "n,town\n1,Ayr\n2,Ayr\n3,Zetland\n", columns=[{"name": "town", "values": ["Zetland = Z", "Ayr"]}]
    )
    change(team, "town", kind="text")
    admin.ok("post", f"{team.api}erase/", {"text": "record 2", "expected": 1})
    assert "Zetland" not in json.dumps(list(Column.objects.values()))
    assert change(team, "town", kind="category")["values"] == ["Ayr"]


@pytest.fixture
def dates_as_text(admin):
    return admin.upload(DATES, columns=[{"name": "visit", "kind": "text"}])


def after_april(team):
    return [record["row"] for record in team.records(q="visit after 2024-04-01")]


def test_ambiguous_text_becomes_a_date_with_a_reading_that_lasts_and_can_be_corrected(dates_as_text):
    team = dates_as_text
    assert "day_first" in team.admin.post(f"{team.api}columns/", [{"name": "visit", "kind": "date"}]).json()["detail"]
    change(team, "visit", kind="date", reading="day_first")
    change(team, "visit", kind="category")
    change(team, "visit", kind="date")
    assert after_april(team) == [0, 1]
    send_columns(team, {"reading-0": "month_first"})
    assert after_april(team) == [1]
    assert logged(team)[0] == "the column visit: reading from “day_first” to “month_first”"


def test_the_page_offers_the_readings_of_the_kind_that_was_chosen(dates_as_text):
    page = send_columns(dates_as_text, {"kind-0": "date"}).text
    assert 'type="radio" name="reading-0" value="day_first"' in page
    send_columns(dates_as_text, {"kind-0": "date", "reading-0": "day_first"})
    assert after_april(dates_as_text) == [0, 1]


def test_a_stored_record_is_named_by_its_number_and_one_in_a_file_by_an_ordinal(admin):
    team = admin.upload("n,dose\n1,5\n2,6\n3,some\n4,7\n")
    admin.ok("post", f"{team.api}erase/", {"text": "record 0", "expected": 1})
    refused = admin.post(f"{team.api}columns/", [{"name": "dose", "kind": "number"}]).json()["detail"]
    assert refused.startswith("Record 2 has “some”")
    assert admin.ok("get", f"{team.api}records/2/")["cells"]["dose"] == "some"
    assert team.append("n,dose\n5,5\nsix,6\n")["error"].startswith("The 2nd record from the top has “six”")


def test_a_refused_preview_keeps_its_ticks_and_its_text(admin):
    team = previewed(admin, TABLE.encode())
    typed = {"declare-0": "999", "kind-2": "number", "unit-1": "pt", "labels_later": "on", "description": "Visits"}
    page = team.confirm_preview(typed).text
    assert "The 1st record from the top has “a”" in page
    for kept in ('value="999" checked', 'name="labels_later" checked', 'value="Visits"', 'value="pt"', "<details open"):
        assert kept in page


@pytest.fixture
def book(admin):
    later = {"pressure": [999, 70, 80], "grade": ["x", "y", "x"]}
    sheets = {"Cover": {"Our study": []}, "Visits": VISITS, "Later": later, "Staff": {"who": ["a", "b"], "age": 40}}
    return previewed(admin, workbook(**sheets), "book.xlsx")


def choose_sheet(team, sheet, **fields):
    team.confirm_preview({"sheet": sheet, **fields})
    run_jobs()
    return team.admin.get(f"{team.pages}preview/")


def test_the_sheet_that_was_read_is_shown_and_stays_if_another_has_no_table(book):
    assert book.admin.get(f"{book.pages}preview/").context["sheets"][0] == "Visits"
    page = choose_sheet(book, "Cover", **{"declare-0": "999"})
    assert "The sheet “Cover” can&#x27;t be read" in page.text
    assert page.context["sheets"][0] == "Visits"
    book.confirm_preview({"sheet": "Visits", "label": ["yes", "no"]})
    assert (book.status()["rows"], book.status()["error"]) == (240, None)
    assert column_of(book, "pressure")["missing_codes"] == ["999"]


def test_what_was_typed_follows_to_another_sheet_and_back(book):
    typed = {"label": ["sore", "well"], "definition": ["It hurts", ""], "description": "Adults", "labels_later": "on"}
    page = choose_sheet(book, "Staff", **typed, **{"declare-0": "999", "title-2": "Ward", "kind-1": "ordered"}).text
    for kept in ('value="sore"', 'value="It hurts"', 'value="Adults"', 'name="labels_later" checked'):
        assert kept in page
    rows = choose_sheet(book, "Later", **typed).context["rows"]
    assert rows[0].column.format.missing_codes == ("999",)
    choose_sheet(book, "Visits", **typed)
    book.confirm_preview({"sheet": "Visits", **typed})
    run_jobs()
    assert (column_of(book, "pressure")["missing_codes"], column_of(book, "ward")["title"]) == (["999"], "Ward")


def test_a_change_that_does_not_fit_another_sheet_is_pointed_out(book):
    page = choose_sheet(book, "Later", **{"kind-1": "ordered", "use-1": "private"})
    assert "fit this sheet" not in page.text
    choose_sheet(book, "Visits")
    page = choose_sheet(book, "Later", **{"kind-1": "number", "title-1": "Grade"})
    column = page.context["rows"][1].column
    assert (column.kind, column.use, column.title) == ("ordered", "private", "Grade")
    assert "Your change to how “grade” is read doesn&#x27;t fit this sheet" in page.text


def test_the_log_gives_old_and_new_values_but_no_cell(visits):
    visits.admin.ok("patch", visits.api, {"name": "Clinic", "check_rate": 0.125, "credit": "Us"})
    change(visits, "pressure", kind="category", use="ignored", unit="mmHg", missing_codes=["61", "62"])
    change(visits, "grade", values=["0 = awful", "1", "2"], kind="category", title="")
    assert logged(visits)[:3] == [
        "the column grade: kind from “ordered” to “category”; display name from “Grade” to nothing; "
        "values reordered; 1 value renamed",
        "the column pressure: kind from “number” to “category”; use from “used” to “ignored”; "
        "unit from nothing to “mmHg”; 2 missing codes added; 1 missing code removed",
        "the settings: name from “table” to “Clinic”; credit from nothing to “Us”; check rate from 0% to 12.5%",
    ]


def test_saving_the_settings_page_as_it_is_changes_nothing(visits):
    visits.admin.ok("patch", visits.api, {"description": "Two\nlines"})
    before = logged(visits)
    visits.admin.submit(f"{visits.pages}settings/", {"description": "Two\r\nlines"})
    assert logged(visits) == before
