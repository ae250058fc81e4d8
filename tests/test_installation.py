"""The package, installed outside the checkout. Its dependencies come from this environment."""

import json
import shutil
import subprocess
import sys
import sysconfig
import urllib.request

import pytest

from tests.files import ROOT, program
from tests.servers import started


def run(*command, **settings):
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True, **settings).stdout


@pytest.fixture
def source(tmp_path):
    ignored = shutil.ignore_patterns(".*", "__pycache__", "*-base", "dist")
    return shutil.copytree(ROOT, tmp_path / "source", ignore=ignored)


def wheel(source):
    run(sys.executable, "-m", "build", "--no-isolation", source)
    return next((source / "dist").glob("*.whl"))


def git_url(source):
    git = [program("git"), "-C", source, "-c", "user.name=Test", "-c", "user.email=t@example.org"]
    for step in (["init", "-q"], ["add", "."], ["commit", "-qm", "All"]):
        run(*git, *step)
    return f"git+{source.as_uri()}"


@pytest.mark.parametrize("package", [wheel, pytest.param(git_url, marks=pytest.mark.long)])
def test_it_runs_the_example(source, tmp_path, package):
    target = tmp_path / "site"
    options = ["--quiet", "--no-deps", "--no-index", "--no-build-isolation", "--target", target]
    run(sys.executable, "-m", "pip", "install", *options, package(source))
    shutil.rmtree(source)
    # Without `site`, Python does not see the editable install of the checkout.
    kmgraph = [sys.executable, "-S", target / "bin" / "kmgraph"]
    settings = {"cwd": tmp_path, "env": {"PYTHONPATH": f"{target}:{sysconfig.get_path('purelib')}"}}

    run(*kmgraph, "load-example", **settings)
    found = json.loads(run(*kmgraph, "select", "--saved", "Example target", "--json", **settings))
    assert found["ranking"][0]["mesh"] == "W4"
    (tmp_path / "bad.json").write_text('{"name": "M", "points": []}')
    with pytest.raises(subprocess.CalledProcessError) as refusal:
        run(*kmgraph, "validate", "bad.json", **settings)
    assert "has no root" in refusal.value.stdout
    with started([*kmgraph, "serve", "--port", "0"], **settings) as url:
        for path in ("classes", "static/style.css"):
            with urllib.request.urlopen(url + path) as response:
                assert response.status == 200
