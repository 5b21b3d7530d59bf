import signal
import socket
from urllib.parse import urlsplit

import httpx2
import pytest

from support.cli import run
from support.disks import posix_only
from support.panel import ORIGIN, TOKEN, action, client, served
from support.repairs import contents
from support.shopping import shopping_project


@pytest.fixture(autouse=True)
def _lists(project):
    shopping_project(project, a="milk\n")


@pytest.mark.parametrize(
    "headers",
    [
        {"Authorization": ""},
        {"Authorization": f"Bearer {TOKEN}x"},
        {"Authorization": b"Bearer \xe9"},
        {"Origin": "http://other.test"},
        {"Origin": "http://127.0.0.1:8001"},
        {"Origin": "null"},
        {"Host": "other.test:8000", "Origin": "http://other.test:8000"},
        {"Host": "localhost.other.test"},
    ],
)
def test_a_request_without_the_token_or_from_elsewhere_is_refused(project, headers):
    panel, before = client(), contents(project)
    repair = action(panel.get("/repair")).replace(f"&token={TOKEN}", "")
    for method, address in [("GET", "/"), ("GET", "/panel.css"), ("POST", repair), ("POST", "/lists/sign")]:
        response = panel.request(method, address, headers=headers, json={"name": "a.txt"})
        assert response.status_code == 403
        assert TOKEN not in response.text
    assert contents(project) == before
    assert panel.post(repair, headers={"Origin": ORIGIN}).is_success
    assert contents(project) != before


@pytest.mark.parametrize("address", ["/", "/absent", "/lists/count?times=1", "/?token=wrong"])
def test_every_response_forbids_other_sources_frames_and_caches(address):
    headers = client().get(address).headers
    assert "default-src 'none'" in headers["content-security-policy"]
    assert "frame-ancestors 'none'" in headers["content-security-policy"]
    assert headers["cache-control"] == "no-store"
    assert "set-cookie" not in headers


@posix_only
def test_a_real_server_is_on_loopback_has_its_own_token_and_ends_quietly():
    with served() as (process, address), served() as (_, other):
        assert urlsplit(address).hostname == "127.0.0.1"
        assert httpx2.get(address, trust_env=False).status_code == 200
        assert httpx2.get(f"{address.partition('?')[0]}?{urlsplit(other).query}", trust_env=False).status_code == 403
        process.send_signal(signal.SIGINT)
        assert (*process.communicate(timeout=30), process.returncode) == ("", "", 130)


def test_a_port_in_use_is_explained():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        result = run("serve", "--port", taken.getsockname()[1])
    assert result.status == 2
    assert "cannot listen on port" in result.err


def test_a_flag_that_repairs_cannot_be_served():
    assert "viewing never writes" in run("serve", "--sign").err
