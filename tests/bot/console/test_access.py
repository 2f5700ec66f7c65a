import re

import pytest

from bot.console.app import ROUTES
from bot.console.middleware import MAX_FORM_BYTES
from bot.store.auth_tokens import MOST_TRIES
from tests.console_client import PASSWORD, ConsoleClient

NEW = "a quite different phrase"
CHANGES_NOTHING_SAID = {"/sign-out", "/account", "/audit", "/try", "/turns/1"}
PREVIEWS = {"/faq/choices", "/faq/check", "/length"}


def path_of(route):
    path = re.sub(r"\{number:.*?\}\}", "1", route.path)
    return re.sub(r"\{\w+:([\w-]+).*\}", r"\1", path)


@pytest.fixture
def stranger(clinic):
    client = ConsoleClient(clinic.botsa.url)
    client.get("/sign-in")
    return client


def test_no_page_or_action_is_open_to_a_stranger(stranger):
    closed = [route for route in ROUTES if route.path not in ("/sign-in", "/welcome")]
    for route in closed:
        if route.method == "GET":
            assert stranger.get(path_of(route)).path.startswith("/sign-in"), route.path
        else:
            assert stranger.post(path_of(route)).status == 401, route.path


def test_a_counsellor_can_change_nothing_that_the_bot_says(bo):
    allowed = CHANGES_NOTHING_SAID | PREVIEWS | {"/sign-in", "/welcome", "/turns/1/typing"}
    for path in {path_of(route) for route in ROUTES if route.method == "POST"} - allowed:
        assert bo.post(path).status == 403, path
    for path in ("/team", "/audit/labels.csv", "/faq/export.csv"):
        assert bo.get(path).status == 403


def test_every_action_needs_the_token_of_its_own_session(ada, bo):
    for route in (route for route in ROUTES if route.method == "POST"):
        assert ada.post(path_of(route), csrf=bo.csrf).status == 403, route.path
    assert ada.post("/sign-out", headers={"Sec-Fetch-Site": "cross-site"}).status == 403
    assert "Overview" in ada.get("")


def test_odd_values_get_a_page_and_never_a_crash(ada):
    names = ["q", "page", "before", "from", "to", "days", "id", "draft", "key", "turn", "part"]
    for value in ("", "-1", "9" * 18, "9" * 40, "%00", "%FF", "0001-01-01", "%25_%5C", "%D9%A3"):
        query = "&".join(f"{name}={value}" for name in names)
        for route in (route for route in ROUTES if route.pool == "pages"):
            path = f"{path_of(route)}?{query}"
            if route.method == "GET":
                assert ada.get(path).status in (200, 404), path
            elif route.path != "/sign-out":
                body = f"csrf={ada.csrf}&{query}&up_to={value}&turns={value}".encode()
                assert ada.send("POST", path, body, {}).status in (200, 404, 422), path


def test_signing_in_leads_to_the_page_that_was_wanted_and_signing_out_ends_it(stranger):
    before = stranger.cookies["botsa_session"]
    page = stranger.get("/log?q=x").press("Sign in", name=" Ada", password=PASSWORD)
    assert page.path == "/log?q=x"
    assert stranger.cookies["botsa_session"] != before
    assert "You are signed out" in stranger.post("/sign-out")
    assert stranger.get("/log").path.startswith("/sign-in")


def test_a_session_ends_by_itself(clinic, ada):
    clinic.change("passes", expires_at=1)
    assert ada.get("/inbox", {"X-Poll": "none"}).status == 401


def test_guessing_is_stopped_without_locking_out_a_known_browser(clinic, stranger):
    own = ConsoleClient(clinic.botsa.url)
    own.sign_in("ada")
    own.post("/sign-out")
    for _ in range(MOST_TRIES):
        assert "The name or the password is wrong" in stranger.sign_in("ada", "guess")
    assert "too many tries" in stranger.sign_in("ada")
    assert "The name or the password is wrong" in stranger.sign_in("nobody")
    assert own.sign_in("ada").path == ""
    clinic.change("sign_in_tries", since=1)
    assert stranger.sign_in("ada").path == ""


def test_a_reset_lifts_a_lock_out_and_reloading_does_not_repeat_it(clinic, ada, stranger):
    for _ in range(MOST_TRIES + 1):
        refused = stranger.sign_in("bo", "guess")
    assert "too many tries" in refused
    page = ada.get("/team").press("Reset password")
    link = re.search(r"/console(/welcome\?token=[\w-]+)", page.body.decode())[1]
    reloaded = ada.get(page.path)
    assert b"welcome?token" not in reloaded.body
    assert reloaded.text.count("ada · Reset the password of bo") == 1
    ConsoleClient(clinic.botsa.url).get(link).press("Continue", password=NEW, again=NEW)
    assert stranger.sign_in("bo", NEW).path == ""


def test_a_colleague_joins_by_a_link_that_works_once(clinic, ada, stranger):
    page = ada.get("/team").press("Add and get a link", name="Cy", role="counsellor")
    link = re.search(r"/console(/welcome\?token=[\w-]+)", page.body.decode())[1]
    assert link.partition("=")[2] not in repr(clinic.rows("passes"))
    assert "is wrong" in stranger.sign_in("cy", "")
    form = stranger.get(link)
    assert "12 to 200 characters" in form.press("Continue", password="short", again="short")
    assert "not the same" in form.press("Continue", password=NEW, again=PASSWORD)
    assert form.press("Continue", name="ada", password=NEW, again=NEW).path == ""
    assert "signed in as cy (counsellor)" in stranger.get("/account")
    assert "has been used" in ConsoleClient(clinic.botsa.url).get(link)
    assert "ada · Added cy as counsellor" in ada.get("/team")


@pytest.mark.parametrize("button", ["Reset password", "Remove"])
def test_resetting_or_removing_an_account_signs_it_out(ada, bo, button):
    ada.get("/team").press(button)
    assert bo.get("/inbox").path.startswith("/sign-in")


def test_a_new_password_signs_out_other_devices(clinic, ada, stranger):
    other, form = clinic.client("ada"), ada.get("/account")
    assert "is wrong" in form.press("Change password", current="no", password=NEW, again=NEW)
    assert "is changed" in form.press("Change password", current=PASSWORD, password=NEW, again=NEW)
    assert other.get("").path.startswith("/sign-in")
    assert stranger.sign_in("ada", NEW).path == ""


def test_accounts_from_the_command_line(clinic, stranger):
    def run(*words, typed=""):
        return clinic.botsa.run("operators", *words, input=typed, check=False)

    assert "at least one admin" in run("remove", "ada").stderr
    run("add", "Cy", "--role", "admin", typed=f"{NEW}\n")
    run("remove", "ada")
    assert run("list").stdout.split() == ["counsellor", "bo", "admin", "cy"]
    assert stranger.sign_in("cy", NEW).path == ""
    assert NEW not in repr(clinic.rows("operators"))


def test_headers_and_cookies_are_strict(clinic):
    page = ConsoleClient(clinic.botsa.url).get("/sign-in", {"X-Forwarded-Proto": "https"})
    assert page.headers["Content-Security-Policy"].startswith("default-src 'none'")
    assert "unsafe" not in page.headers["Content-Security-Policy"]
    assert page.headers["Cache-Control"] == "no-store"
    assert {"HttpOnly", "Secure", "SameSite=Lax"} <= set(page.headers["Set-Cookie"].split("; "))


def test_an_oversized_form_is_refused_before_it_is_read(ada, stranger):
    for client, path, size, limit in (
        (ada, "/faq/lexicon", MAX_FORM_BYTES + 1, "4 MB"),
        (ada, "/faq/files", 2**30, "50 MB"),
        (stranger, "/sign-in", 10_000, "8 KB"),
    ):
        page = client.send("POST", path, b"", {"Content-Length": str(size)})
        assert (page.status, limit in page) == (413, True)
