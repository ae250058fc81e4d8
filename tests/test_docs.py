"""The manual's examples run, page by page and in order.

A block with a file name after its language is saved under that name. Each line of an `output` block
must be in what the block before it printed. Blocks marked `text` are only illustrations.
"""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

import kmgraph
from docs import generate
from tests.files import ROOT
from tests.samples import text

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]


def blocks(page):
    found = re.findall(r"```(\w+) ?(\S*)\n(.*?)```", page.read_text("utf-8"), re.DOTALL)
    return [block for block in found if block[0] != "text"]


def name_of(page):
    return str(page.relative_to(ROOT))


@pytest.mark.parametrize("page", list(filter(blocks, PAGES)), ids=name_of)
def test_the_examples_run(base, site, tmp_path, page):
    if page.parent.name != "tutorials":
        kmgraph.load_example(base)
    path = f"{Path(sys.executable).parent}:{os.environ['PATH']}"
    environment = os.environ | {"PATH": path, "KMGRAPH_BASE": str(base.directory)}
    printed = ""
    for language, name, code in blocks(page):
        if name:
            (tmp_path / name).write_text(code, "utf-8")
        elif language in ("json", "turtle"):
            file = text("example.json" if language == "json" else "example.ttl", code)
            assert kmgraph.import_(base, file).meshes[0].status == "added"
        elif language == "sparql":
            assert kmgraph.query(base, code).table()[1]
        elif language == "output":
            assert [line for line in code.splitlines() if line not in printed] == [], printed
        else:
            program = {"sh": ["sh", "-ec"], "python": [sys.executable, "-c"]}[language]
            code = code.replace("http://localhost:8000/", site).replace("curl ", "curl --fail ")
            streams = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
            run = subprocess.run([*program, code], cwd=tmp_path, env=environment, **streams)
            printed = run.stdout
            assert run.returncode == 0, printed


@pytest.mark.parametrize("page", PAGES, ids=name_of)
def test_links_lead_to_files(page):
    links = re.findall(r"\]\((?!http)([^)#]+)", page.read_text("utf-8"))
    assert [link for link in links if not (page.parent / link).exists()] == []


def test_the_generated_pages_are_current():
    """`python -m docs.generate` writes them."""
    assert {path: path.read_text("utf-8") for path in generate.pages()} == generate.pages()
