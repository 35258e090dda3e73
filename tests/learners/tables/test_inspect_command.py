import json

from click.testing import CliRunner

from agq_site.commands.inspect import inspect


def run(tmp_path, text, *options):
    (path := tmp_path / "t.csv").write_text(text)
    return CliRunner().invoke(inspect, [str(path), *options])


def test_json_gives_rows_kinds_and_missing_counts(tmp_path):
    report = json.loads(run(tmp_path, "id,bmi\n1,?\n2,20.5\n", "--json").output)
    assert report["rows"] == 2
    columns = [(column["name"], column["kind"], column["missing"]) for column in report["columns"]]
    assert columns == [("id", "id", 0), ("bmi", "number", 1)]


def test_the_report_shows_notes_orders_and_ambiguity_without_control_characters(tmp_path):
    output = run(tmp_path, "Ward 3\n\npain,seen\x07\nsevere,03/04/2024\nmild,\n").output
    for expected in ("2 records", "“Ward 3”", "mild < severe", "3 April 2024", "4 March 2024"):
        assert expected in output
    assert "\x07" not in output


def test_a_bad_file_fails_with_its_cause(tmp_path):
    result = run(tmp_path, 'a,b\n1,"x\n')
    assert result.exit_code == 1
    assert "Line 2 has an open quote" in result.output
