"""What a release stored opens whole in this version.

`python -m tests.system.test_formats N` stores a small synthetic install as format N. Do that once, for a release that
adds a migration or changes the model's file.
"""

import json
import sys
import tempfile
from pathlib import Path

import pytest

from tests.support.clinic import LABELS, knee_clinic
from tests.support.install import Api, Install
from tests.support.services import wait_for

FORMATS = Path(__file__).with_name("formats")
CALLS = ["", "answers/", "members/", "columns/", "labels/", "releases/", "quality/", "audit/", "pair-answers/", "like/"]
EXPORTS = ["export.csv", "releases/1/export.csv"]
CONTENT, SIMULATED = knee_clinic(60)


def contents(api):
    found = {call: api.ok("GET", f"datasets/1/{call}") for call in CALLS}
    found["like/"] = found["like/"]["marks"]  # the ranking isn't stored
    patient = {"records": [api.ok("GET", "datasets/1/records/0/")["cells"]]}
    found |= {"predicted": api.ok("POST", "datasets/1/predict/", json=patient), "survey": api.ok("GET", "surveys/1/")}
    return found | {call: api.get(f"datasets/1/{call}").text for call in EXPORTS}


def like(now, then):
    """Leave out the fields that later versions have added."""
    if isinstance(now, dict) and isinstance(then, dict):
        return {key: like(now[key], then[key]) for key in then if key in now}
    if isinstance(now, list) and isinstance(then, list) and len(now) == len(then):
        return list(map(like, now, then))
    return now


@pytest.mark.parametrize("backup", sorted(FORMATS.glob("*.zip")), ids=lambda path: path.stem)
def test_a_stored_install_opens_whole_and_takes_further_answers(backup, tmp_path):
    then, install = json.loads(backup.with_suffix(".json").read_text()), Install(tmp_path / "home")
    install.agq("restore", backup)
    with install:
        api = Api(install.url, install.agq("token", "admin"))
        assert like(contents(api), then) == then
        assert install.agq("verify") == "Every label index equals its rebuild."
        api.answer(1, SIMULATED)
        api.settled(1)
        assert install.agq("verify") == "Every label index equals its rebuild."


def store(name, home):
    with Install(home) as install:
        api = install.admin()
        api.settled(api.upload(CONTENT, [*LABELS, "gout"], name="Knee clinic (synthetic)"))
        expert = install.invite(api, 1, "simulated-expert")
        first, second, *_ = expert.answer(1, SIMULATED, 6)
        expert.ok("PUT", f"answers/{first['id']}/", json={"label": first["label"], "share": 0.4, "guess": True})
        expert.ok("DELETE", f"answers/{second['id']}/")
        expert.answer(1, SIMULATED, 3, kind="spot_check")
        expert.ok("POST", "datasets/1/pair-answers/", json={"rows": [1, 2], "same": True})
        api.ok("POST", "datasets/1/like/", json={"row": 3, "interesting": True})
        api.ok("POST", "datasets/1/columns/", json=[{"name": "crp", "title": "CRP", "unit": "mg/L"}])
        api.ok("POST", "datasets/1/labels/3/merge/", json={"into": "other"})
        api.ok("POST", "datasets/1/releases/", json={"name": "first"})
        api.ok("POST", "datasets/1/erase/", json={"text": "patient id is K00017", "expected": 1})
        api.ok("PATCH", "datasets/1/decisions/", json={"confidence_floor": 0.6})
        api.ok("POST", "surveys/", json={"dataset": 1, "inputs": ["sex"], "outputs": ["knee pain"], "budget": 30})
        wait_for(lambda: api.ok("GET", "surveys/1/")["status"] == "finished")
        api.settled(1)
        install.agq("user", "disable", "simulated-expert")
        install.agq("backup", FORMATS / f"{name}.zip")
        (FORMATS / f"{name}.json").write_text(json.dumps(contents(api), ensure_ascii=False))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        store(sys.argv[1], Path(folder, "home"))
