"""The manual's examples run, on the example base. Blocks marked `text` are only illustrations."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

import kmgraph
from tests.files import ROOT
from tests.samples import text
from tests.servers import serving

PAGES = ["README.md", *sorted(f"docs/{page.name}" for page in (ROOT / "docs").glob("*.md"))]
BLOCKS = [
    pytest.param(language, code, id=f"{page} {language}")
    for page in PAGES
    for language, code in re.findall(r"```(\w+)\n(.*?)```", (ROOT / page).read_text(), re.DOTALL)
    if language != "text"
]


@pytest.mark.parametrize(("language", "code"), BLOCKS)
def test_an_example_runs(example, tmp_path, language, code):
    if language in ("json", "turtle"):
        file = text("example.json" if language == "json" else "example.ttl", code)
        assert kmgraph.import_(example, file).meshes[0].status == "added"
    elif language == "sparql":
        assert kmgraph.query(example, code).table()[1]
    else:
        path = f"{Path(sys.executable).parent}:{os.environ['PATH']}"
        environment = {"PATH": path, "KMGRAPH_BASE": str(example.directory)}
        program = {"sh": ["sh", "-ec"], "python": [sys.executable, "-c"]}[language]
        with serving(example) as url:
            code = code.replace("http://localhost:8000/", url).replace("curl ", "curl --fail ")
            subprocess.run([*program, code], check=True, cwd=tmp_path, env=environment)


@pytest.mark.parametrize(
    "page", [ROOT / "README.md", *(ROOT / "docs").glob("*.md")], ids=lambda page: page.name
)
def test_links_lead_to_files(page):
    links = re.findall(r"\]\((?!http)([^)#]+)", page.read_text())
    assert [link for link in links if not (page.parent / link).exists()] == []
