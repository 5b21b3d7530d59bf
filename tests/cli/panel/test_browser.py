"""The panel and the HTML report in headless Chromium. A script error or a breach of the CSP fails any of these."""

import shutil
from contextlib import contextmanager
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

from support.cli import run
from support.panel import served
from support.policies import write
from support.repairs import contents
from support.shopping import shopping_project

CHROMIUM = shutil.which("chromium")
EXAMPLE = Path(__file__).parents[3] / "examples" / "library"
OFFLINE = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]
PHONE = {"width": 360, "height": 740}

pytestmark = pytest.mark.skipif(CHROMIUM is None, reason="chromium is not on PATH")
expect.set_options(timeout=60_000)


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=["--disable-gpu", "--no-first-run", *OFFLINE])


@pytest.fixture
def page(browser):
    complaints = []
    with browser.new_page() as page:
        page.on("console", lambda message: complaints.append(message.text) if message.type == "error" else None)
        page.on("pageerror", complaints.append)
        yield page
    assert complaints == []


@contextmanager
def panel_open_in(page, *arguments):
    with served(*arguments) as (_, address):
        page.goto(address)
        yield
        # A request that is still under way when the server stops would count as a complaint.
        page.wait_for_load_state("networkidle")


def overflows(page):
    return page.evaluate("document.documentElement.scrollWidth") > page.viewport_size["width"]


def background(page):
    return page.evaluate("getComputedStyle(document.body).backgroundColor")


def test_a_broken_project_is_previewed_repaired_and_put_back(project, page):
    shutil.copytree(EXAMPLE, project, dirs_exist_ok=True)
    (project / ".planning/STATE.md").unlink()
    broken = contents(project)
    with panel_open_in(page, project):
        expect(page.locator(".title .pill")).to_have_text("broken")
        expect(page.locator(".marked").first).to_contain_text('"workflow"')
        page.get_by_role("link", name="Preview repairs").click()
        expect(page.locator(".added", has_text="nyquist_validation")).to_be_visible()
        assert contents(project) == broken

        page.get_by_role("button", name="Apply 2 repairs").click()
        expect(page.locator(".title .pill")).to_have_text("degraded")
        assert (project / ".planning/STATE.md").is_file()

        page.get_by_role("button", name="Undo").click()
        expect(page.locator(".title .pill")).to_have_text("broken")
        assert contents(project) == broken

        page.get_by_role("link", name="History").click()
        expect(page.locator(".runs li .pill:first-of-type")).to_have_text(["broken", "degraded", "broken"])
        expect(page.locator(".chart rect.error")).to_have_count(2)


def test_five_thousand_findings_and_none_fit_a_phone_in_light_and_dark(project, page):
    shopping_project(project, **{"long-name" * 9: f"gold {'x' * 200}\n" * 4999})
    page.set_viewport_size(PHONE)
    with panel_open_in(page):
        expect(page.locator(".pager").first).to_contain_text("1–50 of 5,000 findings")
        assert not overflows(page)
        page.get_by_label("Severity").select_option("warning")
        expect(page.locator(".finding")).to_have_count(1)

        shutil.rmtree(project / "lists")
        light = background(page)
        page.emulate_media(color_scheme="dark")
        page.get_by_role("link", name="Findings").click()
        expect(page.get_by_text("No findings")).to_be_visible()
        assert background(page) != light
        for tab in ("Repairs", "History"):
            page.get_by_role("link", name=tab).click()
            expect(page.locator("[aria-current]")).to_have_text(tab)
            assert not overflows(page)


def test_the_html_report_is_styled_and_loads_nothing_else(project, page):
    write(shopping_project(project), {"lists/a.txt": "gold <img src=x>\n"})
    run("--output", "html=report.html")
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    page.goto((project / "report.html").as_uri())
    expect(page.get_by_text("gold <img src=x> is banned")).to_be_visible()
    assert background(page) != "rgba(0, 0, 0, 0)"
    assert requests == [page.url]
