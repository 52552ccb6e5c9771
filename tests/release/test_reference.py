"""The library's page, the search, the glossary and the index, used as a reader uses them."""

import json
import os
import re
import subprocess
import sys
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

import nbformat
import pytest
from playwright.sync_api import expect

from optclass.datasets.churn import local_copy

ROOT = Path(__file__).parents[2]
SITE = Path(os.environ.get("BOOK_SITE") or ROOT / "_build" / "html")

# Types each example at a prompt of its own, line by line, which is stricter than running a script.
PASTE = """
import code, contextlib, io, json, sys
printed = []
for example in json.load(sys.stdin):
    compile(example, "example", "exec")
    prompt, screen = code.InteractiveConsole(), io.StringIO()
    with contextlib.redirect_stdout(screen), contextlib.redirect_stderr(screen):
        for line in [*example.splitlines(), ""]:
            prompt.push(line)
    printed.append(screen.getvalue())
json.dump(printed, sys.stdout)
"""
NO_WINDOW = "import matplotlib.pyplot as plt; plt.show = plt.close\n"


@pytest.fixture(params=[390, 1280])
def reader(page, request):
    page.set_viewport_size({"width": request.param, "height": 800})
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    page.emulate_media(reduced_motion="reduce")
    return page


def copy(page, block):
    block.locator("button.copybtn").click()
    return page.evaluate("navigator.clipboard.readText()")


def follow(link):
    with link.page.expect_navigation():
        link.click()
    return link.page.locator(":target")


def search(page, words):
    """Types in the box that the page offers at this width, and gives the results."""
    if not page.locator("input[name=q]:visible").count():
        page.locator("button.search-button__button:visible").first.click()
    box = page.locator("input[name=q]:visible").first
    box.fill(words)
    with page.expect_navigation():
        box.press("Enter")
    expect(page.locator(".search-summary")).to_contain_text(words)
    return page.locator("#search-results li")


@cache  # a phone and a desktop should copy the same text, which need then run only once
def pasted(*examples):
    with TemporaryDirectory() as folder:
        done = subprocess.run(
            [sys.executable, "-W", "error", "-c", NO_WINDOW + PASTE],
            input=json.dumps(examples),
            capture_output=True,
            text=True,
            cwd=folder,
            env=os.environ | {"MPLBACKEND": "Agg"},
        )
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def test_each_copied_example_prints_what_the_page_shows(reader):
    reader.goto("book/api.html")
    blocks = reader.locator("article div.highlight")
    if not local_copy():  # tests never download
        blocks = blocks.filter(has_not_text="load_churn(")
    examples = [copy(reader, block) for block in blocks.all()]
    shown = blocks.evaluate_all(
        "all => all.map(one => [...one.querySelectorAll('.go')].map(line => line.textContent))"
    )
    assert len(examples) > 50
    for example, printed, lines in zip(examples, pasted(*examples), shown, strict=True):
        assert lines, example
        assert printed.split() == " ".join(lines).split(), example


def test_a_cell_and_a_shell_block_are_copied_whole(reader):
    name = "chapters/03-optimal-classifier"
    cells = {cell.source for cell in nbformat.read(ROOT / f"{name}.ipynb", as_version=4).cells}
    reader.goto(f"{name}.html")
    for tag in (".cell", ".tag_exercise"):
        block = reader.locator(f"{tag} .cell_input div.highlight:visible").first
        assert copy(reader, block) in cells

    reader.goto("book/contributing.html")
    source = (ROOT / "book/contributing.md").read_text(encoding="utf-8")
    commands = re.search(r"```sh\n(.*?)\n```", source, re.DOTALL)[1]
    assert copy(reader, reader.locator(".highlight-sh div.highlight").first) == commands


def test_groups_leads_to_the_argument(reader):
    reader.goto("book/intro.html")
    results = search(reader, "groups")
    titles = results.locator("a").all_inner_texts()[:7]
    assert titles[0] == "groups"
    takers = ["improvement_curve", "compare", "profit", "report"]
    assert {f"groups, in {name}()" for name in takers} <= set(titles)
    assert any(title.endswith("Copies within the test set") for title in titles[:5])
    expect(results.first).to_contain_text("false alarm")
    target = follow(results.get_by_role("link", name="groups, in compare()"))
    expect(target).to_contain_text("The client of each row")
    expect(target).to_be_in_viewport()


def test_a_name_comes_before_its_mentions(page):
    terms = "AUC lift leak calibration confidence_level sample_weight pos_label precision"
    firsts = {term: term for term in [*terms.split(), "A rigged lottery"]}
    firsts |= {"ties": "tie", "weights": "sample_weight", "oc.select_top()": "select_top"}
    page.goto("search.html")
    for words, first in firsts.items():
        results = search(page, words)
        assert results.first.locator("a").inner_text().lstrip("0123456789. ") == first
        for text in results.locator(".context:not(:has(code))").all_inner_texts():
            assert not re.search(r"[\\$]|[_^]\{|>>>", text), text


def test_folded_code_and_nonsense_find_nothing(page):
    page.goto("search.html")
    for words in ("subplots", "<img src=x>", "((("):
        expect(search(page, words)).to_have_count(0)


def test_search_works_from_disk(browser):
    page, problems = browser.new_page(), []
    page.on("pageerror", lambda error: problems.append(error))
    page.on("console", lambda line: line.type == "error" and problems.append(line.text))
    page.goto((SITE / "book/api.html").as_uri())
    results = search(page, "leak")
    expect(results.first).to_contain_text("test targets")
    expect(follow(results.first.locator("a"))).to_contain_text("leak")
    page.close()
    assert not problems


def test_the_index_names_its_places(reader):
    reader.goto("genindex.html")
    assert not re.search(r"\[\d+\]|module|optclass", reader.locator("article").inner_text())
    reader.locator(".index-letters").get_by_text("G", exact=True).click()
    entry = reader.locator(".index-entry", has=reader.get_by_text("groups", exact=True))
    expect(entry).to_contain_text("argument of compare()")
    target = follow(entry.get_by_role("link", name="Chapter 7: Copies within the test set"))
    expect(target.locator("h2")).to_contain_text("Copies within the test set")


@pytest.mark.parametrize(("name", "section"), [("notation", "symbols"), ("api", "which-function")])
def test_a_reference_table_needs_no_scrolling(reader, name, section):
    reader.goto(f"book/{name}.html")
    expect(reader.locator(".math mjx-container")).to_have_count(
        reader.locator(".math").count(), timeout=60_000
    )
    article = reader.locator("article.bd-article").bounding_box()
    last = reader.locator(f"#{section} th").last.bounding_box()
    assert last["x"] + last["width"] <= article["x"] + article["width"]
