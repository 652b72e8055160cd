"""The tree stays easy to find one's way in, and the docs point at what is there."""

import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
SOURCES = [ROOT / name for name in ("proto", "common", "services", "showtell", "training")]
MOST_MODULES = 14
PAGES = [
    *(ROOT / name for name in ("README.md", "CONTRIBUTING.md", "proto/README.md")),
    *sorted((ROOT / "docs").rglob("*.md")),
]
TOP = r"proto|common|services|training|tests|docs|deploy|scripts|examples|\.ci"
OWN = r"showtell(?=/(?:api|cli|runtime|lab|replay)\b)"  # MQTT topics begin with showtell/ too
PATH = re.compile(rf"(?<![\w/.:~<>-])(?:{TOP}|{OWN})/[\w./-]*")
MODULE = re.compile(r"`([\w/]+\.py)`")
IMPORT = re.compile(r"^\s*(?:from|import) (showtell[\w.]*)", re.MULTILINE)

each_page = pytest.mark.parametrize(
    "page", PAGES, ids=lambda page: page.relative_to(ROOT).as_posix()
)


def prose_of(page):
    return re.sub(r"```.*?```", "", page.read_text(encoding="utf-8"), flags=re.DOTALL)


def anchors_of(page):
    """As GitHub makes them from the headings."""
    headings = re.findall(r"^#+ (.*)", prose_of(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_no_source_folder_has_too_many_modules():
    modules = [path for top in SOURCES for path in top.rglob("*.py") if path.stem != "__init__"]
    folders = [path.parent for path in modules]
    assert modules
    assert {folder for folder in folders if folders.count(folder) > MOST_MODULES} == set()


def test_the_examples_and_the_guide_import_only_public_modules():
    files = [*(ROOT / "examples").glob("*.py"), *(ROOT / "docs" / "guide").glob("*.md")]
    imported = {name for file in files for name in IMPORT.findall(file.read_text(encoding="utf-8"))}
    assert imported == {"showtell", "showtell.simulator"}


@each_page
def test_each_link_leads_somewhere(page):
    broken = []
    for link in re.findall(r"\]\((?!\w+:)([^)\s]+)\)", prose_of(page)):
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        if not target.exists() or (anchor and anchor not in anchors_of(target)):
            broken.append(link)
    assert broken == []


@each_page
def test_each_path_that_a_page_names_exists(page):
    """A path from the top of the repository, or the end of a module's path."""
    text = page.read_text(encoding="utf-8")
    code = "\n".join(re.findall(r"```.*?```|`[^`]+`", text, re.DOTALL))
    missing = [path for path in PATH.findall(code) if not (ROOT / path).exists()]
    folders = [*SOURCES, *(ROOT / name for name in ("tests", "scripts", "examples", "deploy"))]
    modules = [path.as_posix() for top in folders for path in top.rglob("*.py")]
    missing += [
        end for end in MODULE.findall(text) if not any(path.endswith(f"/{end}") for path in modules)
    ]
    assert missing == []
