"""The panel and the HTML report in headless Chromium. A script error or a breach of the CSP fails any of these."""

import shutil
from contextlib import contextmanager
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

from support.cli import run, run_json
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
        page.on("pageerror", lambda error: complaints.append(error))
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

        page.get_by_role("link", name="Undo").click()
        page.get_by_role("button", name="Undo").click()
        expect(page.locator(".title .pill")).to_have_text("broken")
        assert contents(project) == broken

        page.get_by_role("link", name="History").click()
        expect(page.locator(".runs li .pill:first-of-type")).to_have_text(["broken", "degraded"])
        expect(page.locator(".chart rect.error")).to_have_count(1)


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


def runs_recorded():
    return len(run_json("audit", "list").json)


def test_a_past_run_opens_as_it_was_and_says_what_changed(project, page):
    shopping_project(project, a="milk\nsigned\n")
    run()
    write(project, {"lists/a.txt": "milk\ntea\nsigned\n"})
    write(project, {".policy-check.yaml": "format: 1\npolicies:\n  policy.yaml: {params: {banned: [milk]}}\n"})
    red = run_json().json["run"]["id"]
    write(project, {"lists/a.txt": "tea\nsigned\n"})
    with panel_open_in(page):
        expect(page.get_by_text("No findings")).to_be_visible()
        page.get_by_role("link", name="History").click()
        expect(page.locator(".runs .version")).to_have_text(["sample 1.0.0"] * 2)
        page.locator(f"#run-{red} a").click()
        page.reload()
        assert f"run={red}" in page.url
        expect(page.locator(".message")).to_have_text("milk is banned")
        for words in ("Cause: the policy changed", "New findings", "lists/a.txt", 'banned gains ["milk"]'):
            expect(page.locator(".changes")).to_contain_text(words)
        expect(page.get_by_text("This file has changed since the check")).to_be_visible()
        expect(page.locator(".marked")).to_have_count(0)
    assert runs_recorded() == 2


def test_findings_are_grouped_and_say_why_they_matter_and_who_wrote_them(project, page):
    shopping_project(project, a="milk\n", b="tea\n")
    who = """  who:
    rules: also
    output:
      who: {for: findings, value: {fingerprint: item.fingerprint, agent: "'pen'", session: "'s-1'", evidence: "'ink'"}}
"""
    policy = project / "policy.yaml"
    policy.write_text(policy.read_text().replace("modes:\n", f"modes:\n{who}"))
    with panel_open_in(page):
        expect(page.locator(".group")).to_have_count(1)
        expect(page.locator(".group summary")).to_contain_text("Warning")
        expect(page.locator(".why")).to_have_text("A list does not say when it was made.")
        expect(page.locator(".session")).to_have_text(["Session s-1 of pen: ink."] * 2)


def test_repairs_are_described_and_chosen_one_by_one(project, page):
    shopping_project(project, a="milk\n", b="tea\n", c="eggs\n")
    policy = project / "policy.yaml"
    policy.write_text(
        policy.read_text().replace("    repair: sign\n", "    repair: sign\n    fix: --repair signs it.\n")
    )
    with panel_open_in(page):
        expect(page.locator(".fix")).to_have_text("Fix: Repair signs it.")
        page.locator(".fix").get_by_role("link", name="Repair").click()
        expect(page.locator(".choices strong")).to_have_text(["Add the time."] * 3)
        page.get_by_label("b.txt is not signed").uncheck()
        expect(page.get_by_role("button", name="Apply 2 repairs")).to_be_visible()
        expect(page.get_by_label("b.txt is not signed")).to_be_focused()
        page.get_by_role("button", name="Apply 2 repairs").click()
        expect(page.locator(".message")).to_have_text("b.txt is not signed")


def test_items_of_a_scope_are_chosen_whole_and_each_refusal_names_its_own(project, page):
    shopping_project(project, a="milk\n", b="tea\n", c="gold\nsigned\n")
    write(project, {".policy-check.yaml": "format: 1\npolicies:\n  policy.yaml: {repairs: {throw_away: 'off'}}\n"})
    with (project / "policy.yaml").open("a") as policy:
        policy.write("repairing: {unit: sheet, keep_if: 'findings == []', failure: The shop would refuse it}\n")
    with panel_open_in(page):
        page.get_by_role("link", name="Preview repairs").click()
        expect(page.get_by_text("lists/c.txt: The shop would refuse it")).to_be_visible()
        page.get_by_label("lists/a.txt").uncheck()
        page.get_by_role("button", name="Apply 1 repair").click()
        expect(page.get_by_text("Repaired.")).to_be_visible()
    assert ["signed" in (project / f"lists/{name}.txt").read_text() for name in "ab"] == [False, True]


def test_undo_names_its_files_spares_a_nested_project_and_survives_a_broken_override(project, page):
    shopping_project(project, a="milk\n")
    nested = shopping_project(project / "nested", n="tea\n")
    run("--repair")
    run(nested, "--repair")
    with panel_open_in(page):
        page.get_by_role("link", name="History").click()
        page.get_by_role("link", name="Undo it").click()
        expect(page.locator("header")).to_contain_text(project.as_posix())
        expect(page.locator(".note li")).to_have_text(["lists/a.txt"])
        write(project, {".policy-check.yaml": "format: 1\npolicies:\n  policy.yaml: {parms: {}}\n"})
        page.get_by_role("button", name="Undo").click()
        expect(page.get_by_role("heading", name="The repair was undone")).to_be_visible()
        expect(page.get_by_role("alert")).to_contain_text("unknown key `parms`")
        assert (
            "Healthy" not in page.request.get(page.get_by_role("link", name="Findings").evaluate("a => a.href")).text()
        )
    assert ((project / "lists/a.txt").read_text(), "signed" in (nested / "lists/n.txt").read_text()) == ("milk\n", True)


def test_a_filter_keeps_the_focus_and_stays_visible_when_nothing_matches(project, page):
    shopping_project(project, a="gold\n")
    with panel_open_in(page):
        page.get_by_label("Rule", exact=True).focus()
        page.get_by_label("Rule", exact=True).select_option("S2")
        expect(page.locator(".finding")).to_have_count(1)
        expect(page.get_by_label("Rule", exact=True)).to_be_focused()
        write(project, {"lists/a.txt": "milk\n"})
        page.get_by_role("button", name="Check again").click()
        expect(page.get_by_text("No finding passes these filters")).to_be_visible()
        expect(page.get_by_label("Rule", exact=True)).to_have_value("S2")
