"""The panel, in this process or in one of its own."""

import html
import re
import subprocess
import sys
from contextlib import contextmanager
from functools import partial

from starlette.testclient import TestClient

from policy_check_cli.jobs import jobs_from
from policy_check_cli.panel.server import application
from policy_check_cli.panel.site import Site

TOKEN = "sesame"
ORIGIN = "http://127.0.0.1:8000"


def client(*words, policies=()):
    """It opens no socket, and sends the token with every request."""
    app = application(Site(partial(jobs_from, list(map(str, words)), policies)), TOKEN)
    return TestClient(app, base_url=ORIGIN, headers={"Authorization": f"Bearer {TOKEN}"})


def action(page):
    """Where the page's one button that posts would go."""
    (address,) = re.findall(r'<form method="post" action="([^"]+)"', page.text)
    return html.unescape(address)


def follow(panel, page, label):
    return panel.get(html.unescape(re.search(rf'href="([^"]+)">{label}<', page.text)[1]))


@contextmanager
def served(*arguments):
    """Gives the process, and the address that it printed."""
    command = [sys.executable, "-m", "policy_check_cli", "serve", *map(str, arguments)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        try:
            assert process.stdout.readline().startswith("Serving"), process.stderr.read()
            yield process, process.stdout.readline().strip()
        finally:
            process.kill()
