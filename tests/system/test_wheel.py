"""Runs only with --wheel, since it installs every dependency anew."""

import re
import subprocess
import sys

import requests

from tests.support.clinic import LABELS, knee_clinic
from tests.support.install import CHECKOUT, Install


def test_the_wheel_serves_with_its_styles_and_does_the_job_outside_the_checkout(tmp_path):
    def run(*command):
        subprocess.run(command, check=True, cwd=tmp_path)

    programs = tmp_path / "venv" / "bin"
    run(sys.executable, "-m", "build", "--wheel", "--outdir", tmp_path, CHECKOUT)
    run(sys.executable, "-m", "venv", programs.parent)
    run(programs / "pip", "install", "-q", "--no-compile", "-c", CHECKOUT / "constraints.txt", *tmp_path.glob("*.whl"))
    with Install(tmp_path / "home", programs=programs) as install:
        assets = re.findall(r'"(/static/[^"]+)"', requests.get(install.url).text)
        assert {requests.get(install.url + asset).status_code for asset in assets} == {200}
        assert "URLconf" not in requests.get(f"{install.url}/nowhere/").text  # the page of DEBUG
        admin, (content, simulated) = install.admin(), knee_clinic()
        admin.answer(dataset_id := admin.upload(content, LABELS), simulated, 3)
        assert sum(admin.settled(dataset_id)["label_counts"].values()) == 400
