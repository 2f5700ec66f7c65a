"""A server that is killed at the worst moment, or that starts with something missing."""

import shutil
import sys
from pathlib import Path

import pytest

from tests.console_client import PASSWORD, ConsoleClient
from tests.fakes import twilio
from tests.programs import wait_until
from tests.servers import Botsa, index_apart

SHARES_NOTHING = True
ROOT = Path(__file__).parents[2]
FAQ = "question,answer\nWhen does the library open?,At nine.\n"
HINT = "my kids would all be happier if i was gone for good"  # which no plain sign finds


def reply(botsa, text, sender="+26770000001"):
    found = twilio.twiml(twilio.text(botsa.url, text, sender).post(botsa.url).body)
    return found and found.text


def console(botsa):
    botsa.run("operators", "add", "ada", "--role", "admin", input=f"{PASSWORD}\n{PASSWORD}\n")
    client = ConsoleClient(botsa.url)
    client.sign_in("ada")
    return client


def test_a_reply_that_died_with_its_server_reaches_the_inbox(serve, fake_twilio):
    program = [sys.executable, "-P", ROOT / "tests/dies_before_responding.py"]
    botsa = serve(fake_twilio.settings | {"BOTSA_ENCODER": "off"}, faq=FAQ, program=program)
    with pytest.raises(ConnectionError):
        reply(botsa, "when does the library open")
    botsa.kill()
    botsa.shift_clock(60)
    botsa.start()
    ada = console(botsa)
    wait_until(lambda: "Got no reply" in ada.get("/inbox"))
    assert "Botsa stopped while it was answering" in ada.get("/turns/1")


def test_with_no_index_safety_texts_and_the_console_work(tmp_path, index, fake_twilio):
    settings = fake_twilio.settings | {"BOTSA_ENCODER": "off", "BOTSA_RETENTION_DAYS": "1"}
    botsa = Botsa(tmp_path, settings, index=index_apart(index, tmp_path / "index"))
    botsa.shift_clock(0)
    botsa.start(wait_for_index=False)
    try:
        with botsa.indexing_paused():
            assert (botsa.get("/readyz").status, botsa.state()["faq"]) == (503, "being indexed")
            assert "Your life matters" in reply(botsa, HINT)
            ada = console(botsa)
            assert "The FAQ is still being indexed" in ada.get("/inbox")
            ada.get("/turns/1").press("Send", text="I am here.")
            wait_until(lambda: fake_twilio.sent)
            pages = (
                "",
                "/log",
                "/gaps",
                "/faq",
                "/faq/entry",
                "/faq/languages",
                "/faq/history",
                "/faq/texts",
                "/try",
            )
            assert {ada.get(page).status for page in pages} == {200}
            assert "still being indexed" in ada.get("/try").press("Send", text="what is hiv")
            assert ada.get("/faq/thresholds").status == 503
            assert "Will be deleted" not in ada.get("/inbox")
            botsa.shift_clock(13 * 3600)
            ada.sign_in("ada")
            assert "Will be deleted in 10 hours" in ada.get("/inbox")
        assert not botsa.events("request_crashed")
    finally:
        botsa.kill()


@pytest.fixture
def changed_copy(tmp_path):
    """The product's files, for a server to run from."""
    for package in ("core", "adapters", "bot"):
        shutil.copytree(ROOT / package, tmp_path / "copy" / package)
    return tmp_path / "copy"


def test_a_new_language_folder_leaves_the_classifier_working(
    tmp_path, index, fake_twilio, changed_copy
):
    shutil.copytree(changed_copy / "core/languages/fr", changed_copy / "core/languages/lg")
    settings = fake_twilio.settings | {"PYTHONPATH": str(changed_copy), "BOTSA_ENCODER": "off"}
    botsa = Botsa(tmp_path, settings, index=index_apart(index, tmp_path / "index"))
    assert (
        '"urgent": ["self-harm"]'
        in botsa.run("ask", "--faq", faq_in(tmp_path), "--json", HINT).stdout
    )
    assert (
        "warn The classifier of emergencies was not fitted on lg"
        in botsa.run("doctor", check=False).stdout
    )


def faq_in(folder):
    (folder / "faq.csv").write_text(FAQ)
    return folder / "faq.csv"


def test_a_classifier_that_does_not_load_is_told_everywhere(
    serve, fake_twilio, fake_webhook, changed_copy
):
    (changed_copy / "core/urgent/model.npz").write_bytes(b"torn")
    settings = fake_twilio.settings | fake_webhook.settings | {"BOTSA_ENCODER": "off"}
    botsa = serve(settings | {"PYTHONPATH": str(changed_copy)}, faq=FAQ)
    assert botsa.state()["emergencies"] == "only the plainest are recognised"
    assert b"botsa_classifier_up 0.0" in botsa.metrics()
    wait_until(lambda: fake_webhook.of_kind("classifier"))
    assert "FAIL Only the plainest emergencies" in botsa.run("doctor", check=False).stdout
    reply(botsa, HINT)
    assert botsa.turns()[0]["inbox_reason"] == "check"
