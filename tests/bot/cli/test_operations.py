"""The commands that look after an installation, run as a user would."""

import socket

import pytest

from adapters.twilio.account import RETRY_FRAGMENT
from core.tables.limits import MAX_BYTES
from tests.fakes import telegram
from tests.fakes.twilio import FakeTwilio
from tests.servers import Botsa

PUBLIC = "https://helpline.example.org"


@pytest.fixture
def botsa(tmp_path, index):
    return Botsa(tmp_path, index=index)


def refusal(botsa, *arguments):
    done = botsa.run(*arguments, check=False)
    assert done.returncode == 1
    assert "Traceback" not in done.stderr
    return done.stdout + done.stderr


def test_doctor_passes_a_trial_but_not_a_live_channel_until_all_is_in_place(botsa):
    assert "All is well" in botsa.run("doctor").stdout
    with FakeTwilio() as twilio, telegram.FakeTelegram() as bot_api:
        botsa.settings |= twilio.settings | bot_api.settings | {"BOTSA_PUBLIC_URL": PUBLIC}
        botsa.settings |= {"TELEGRAM_WEBHOOK_SECRET": "s" * 20, "BOTSA_STAFED": "true"}
        report = refusal(botsa, "doctor")
        faults = [line for line in report.splitlines() if line.startswith("FAIL")]
        fixes = ["BOTSA_STAFFED", "not reviewed", "ALERT", RETRY_FRAGMENT, "telegram register"]
        assert [fix in fault for fix, fault in zip(fixes, faults, strict=True)] == [True] * 5

        del botsa.settings["BOTSA_STAFED"]
        (botsa.folder / "faq.csv").write_text("question,answer,reviewed\nOpen?,At 9.,2027-01-01\n")
        botsa.run("faq", "import", "faq.csv", "--replace")
        botsa.settings["BOTSA_ALERT_TELEGRAM_CHAT"] = "-42"
        twilio.sms_url = f"{PUBLIC}/webhooks/twilio{RETRY_FRAGMENT}"
        botsa.run("telegram", "register")
        assert bot_api.webhook["secret_token"] == "s" * 20
        assert "All is well" in botsa.run("doctor").stdout
        assert twilio.sent == bot_api.sent == []


def test_texts_are_edited_through_a_file(botsa):
    edited = botsa.run("content", "show", "texts").stdout.replace("Hello.", "Dumela.")
    (botsa.folder / "texts.toml").write_text(edited, encoding="utf-8-sig", newline="\r\n")
    botsa.run("content", "load", "texts", "texts.toml")
    assert botsa.run("chat", input="hi\n").stdout.startswith("Dumela.")
    assert "line" in refusal(botsa, "content", "load", "lexicon", "texts.toml").lower()
    botsa.run("content", "reset", "texts")
    assert "Dumela." not in botsa.run("content", "show", "texts").stdout


def test_a_document_is_refused_as_other_files_are_but_may_be_empty(botsa):
    file, load = botsa.folder / "list.txt", ("content", "load", "out-of-scope", "list.txt")
    file.write_bytes("football\ncafé\n".encode("cp1252"))
    assert "not UTF-8 text (line 2)" in refusal(botsa, *load)
    file.write_bytes("é".encode() * MAX_BYTES)
    assert "larger than the limit of 50 MB" in refusal(botsa, *load)
    file.write_text("")
    assert "Nothing changed" in botsa.run(*load).stdout


def test_logs_show_the_last_turns_and_keep_a_text_from_steering_the_terminal(botsa):
    botsa.run("chat", input="hi\nMENU\n\x1b[2Jquokka\n")
    first, second = botsa.run("logs", "--last", 2).stdout.splitlines()
    assert '"MENU" -> browse' in first
    assert "quokka" in second
    assert "\x1b" not in second


def test_backup_and_restore_guard_what_exists(botsa, tmp_path):
    botsa.run("chat", input="hi\n")
    botsa.run("backup", "copy.db")
    assert (tmp_path / "copy.db").stat().st_mode & 0o077 == 0
    assert "--replace" in refusal(botsa, "backup", "copy.db")
    assert "part of the installation" in refusal(botsa, "backup", "data/botsa.db", "--replace")
    assert "cannot be written" in refusal(botsa, "backup", "missing/copy.db")
    other = Botsa(tmp_path / "other")
    assert "secret key is needed" in refusal(other, "restore", tmp_path / "copy.db")
    other.settings["BOTSA_SECRET_KEY"] = (botsa.data_dir / "secret.key").read_text()
    other.run("restore", tmp_path / "copy.db")
    assert other.turns() == botsa.turns() != []


def test_erase_says_when_it_found_nobody(botsa):
    assert "country code" in refusal(botsa, "erase", "71234567")


def test_serve_names_a_taken_port_and_a_lost_key(botsa):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "--port" in refusal(botsa, "serve", "--port", taken.getsockname()[1])
    botsa.run("doctor")
    (botsa.data_dir / "secret.key").unlink()
    assert "secret key is missing" in refusal(botsa, "serve", "--port", 0)
