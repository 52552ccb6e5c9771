"""New environments, far from the checkout, and the built site in headless Chromium.

`make test-release` builds what these tests look at. $BOOK_SITE names another folder for the site.
"""

import os
import shutil
import subprocess
import sys
import venv
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from threading import Thread

import pytest
from playwright.sync_api import sync_playwright

SITE = Path(os.environ.get("BOOK_SITE") or Path(__file__).parents[2] / "_build" / "html")
# Where bytecode may not be written, every kernel would compile pandas and SciPy afresh.
NOT_INHERITED = ("PYTHONPATH", "VIRTUAL_ENV", "PYTHONDONTWRITEBYTECODE")


@pytest.fixture(scope="session")
def new_environment(tmp_path_factory):
    """Installs the arguments into an empty environment, and gives a function that runs there.

    A reader's pip installs the package and checks its dependencies. But uv, which is far quicker,
    has put those in place: the dependencies of the same arguments, or of `same_needs`.
    """

    def make(*to_install, same_needs=None, cwd=None):
        folder = tmp_path_factory.mktemp("environment")
        venv.create(folder)
        variables = {k: v for k, v in os.environ.items() if k not in NOT_INHERITED}

        def run(*arguments, cwd):
            done = subprocess.run(
                [folder / "bin" / arguments[0], *arguments[1:]],
                cwd=cwd,
                env=variables,
                capture_output=True,
                text=True,
            )
            assert done.returncode == 0, done.stderr[-3000:]
            return done.stdout

        there = ["-q", "--python", folder / "bin" / "python"]
        for command in (
            ["uv", "pip", "install", *there, *(same_needs or to_install)],
            ["uv", "pip", "uninstall", *there, "optclass"],
            ["pip", *there, "install", "--no-compile", *to_install],
        ):
            subprocess.run([sys.executable, "-m", *command], cwd=cwd, env=variables, check=True)
        return run

    return make


class Quiet(SimpleHTTPRequestHandler):
    def log_message(self, *arguments):
        pass


@pytest.fixture(scope="session")
def address():
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Quiet, directory=SITE)) as server:
        Thread(target=server.serve_forever).start()
        yield f"http://127.0.0.1:{server.server_port}/"
        server.shutdown()


@pytest.fixture(scope="session")
def browser():
    program = os.environ.get("CHROMIUM") or shutil.which("chromium")
    assert program, "install chromium, or name the program in $CHROMIUM"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture(scope="session")
def site():
    return SITE


@pytest.fixture
def new_tab(browser, address):
    """Opens tabs that fail their test on any error, or any request for another host."""
    tabs, problems = [], []

    def refuse(route):
        problems.append(f"another host: {route.request.url}")
        route.abort()

    def make(**options):
        tab = browser.new_page(base_url=address, **options)
        tab.set_default_timeout(120_000)  # typesetting a chapter is slow on a busy machine
        tab.route(lambda url: not url.startswith((address, "file:", "blob:")), refuse)
        tab.on("pageerror", lambda error: problems.append(str(error)))
        tab.on(
            "console",
            lambda line: line.type == "error" and problems.append(f"{line.text} {line.location}"),
        )
        tabs.append(tab)
        return tab

    yield make
    for tab in tabs:
        tab.close()
    assert not problems


@pytest.fixture
def page(new_tab):
    return new_tab()


class Reader:
    """Someone with a phone, who taps, or with a desktop, who clicks."""

    def __init__(self, new_tab, width):
        self.width, self.on_phone = width, width < 600
        self.tab = new_tab(viewport={"width": width, "height": 800}, has_touch=self.on_phone)

    def open(self, name):
        self.tab.goto(name)
        self.tab.evaluate("async () => { await window.MathJax?.startup.promise }")
        self.tab.evaluate("async () => { await document.fonts.ready }")
        return self.tab

    def press(self, control):
        control.tap() if self.on_phone else control.click()


@pytest.fixture(params=[390, 1280])
def reader(new_tab, request):
    return Reader(new_tab, request.param)
