"""An operator at the console, without a browser: it keeps cookies and submits the pages' forms."""

import html
import re
from dataclasses import dataclass
from functools import cached_property
from html.parser import HTMLParser
from http.cookies import SimpleCookie
from urllib.parse import urlencode

from multidict import CIMultiDict

from tests.fakes.inbound import Inbound

PASSWORD = "seven blue teapots"


class _Forms(HTMLParser):
    """Each form's action, what it would send as it stands, and its buttons by their words."""

    def __init__(self, page):
        super().__init__()
        self.forms, self._open, self._text = [], {}, ""
        self.feed(page)

    def handle_starttag(self, tag, attrs):
        attrs = dict(attrs)
        unticked = attrs.get("type") in ("checkbox", "radio") and "checked" not in attrs
        if tag == "form":
            self.forms.append((attrs.get("action"), {}, {}))
        elif tag == "input" and "name" in attrs and not unticked and self.forms:
            self.forms[-1][1].setdefault(attrs["name"], []).append(attrs.get("value") or "")
        elif tag == "option" and (name := self._open.get("name")):
            if "selected" in attrs or name not in self.forms[-1][1]:
                self.forms[-1][1][name] = attrs["value"]
        elif tag in ("textarea", "button", "select"):
            self._open, self._text = attrs, ""

    def handle_data(self, data):
        self._text += data

    def handle_endtag(self, tag):
        name = self._open.get("name")
        if tag == "textarea" and name:
            self.forms[-1][1][name] = self._text.removeprefix("\n").replace("\n", "\r\n")
        elif tag == "button":
            self.forms[-1][2][self._text.strip()] = {name: self._open["value"]} if name else {}
        if tag in ("textarea", "button", "select"):
            self._open = {}


@dataclass
class Page:
    client: "ConsoleClient"
    path: str
    status: int
    headers: CIMultiDict
    body: bytes

    @cached_property
    def text(self):
        return " ".join(html.unescape(re.sub("<[^>]*>", " ", self.body.decode())).split())

    def __contains__(self, words):
        return words in self.text

    def form(self, button):
        """Where the first form with that button goes, and what pressing it sends."""
        for action, fields, buttons in _Forms(self.body.decode()).forms:
            if button in buttons:
                return (action or self.path).removeprefix("/console"), fields | buttons[button]
        raise AssertionError(f"no {button!r} button in: {self.text}")

    def press(self, button, **typed):
        path, fields = self.form(button)
        return self.client.post(path, **fields | typed)

    def follow(self, words):
        for href, inside in re.findall(
            r'<a [^>]*href="([^"]*)"[^>]*>(.*?)</a>', self.body.decode()
        ):
            if words in html.unescape(inside):
                return self.client.get(html.unescape(href).removeprefix("/console"))
        raise AssertionError(f"no {words!r} link in: {self.text}")

    def impact(self):
        """What the review page loads by itself."""
        return self.client.get(self.path.replace("/review", "/impact"))


class ConsoleClient:
    def __init__(self, url):
        self.url, self.cookies, self.csrf = url, {}, ""

    def sign_in(self, name, password=PASSWORD):
        return self.get("/sign-in").press("Sign in", name=name, password=password)

    def get(self, path, headers=None):
        return self.send("GET", path, b"", headers or {})

    def post(self, path, /, headers=None, **fields):
        body = urlencode({"csrf": self.csrf} | fields, doseq=True).encode()
        kind = {"Content-Type": "application/x-www-form-urlencoded"}
        return self.send("POST", path, body, kind | (headers or {}))

    def upload(self, name, content, **fields):
        parts = {f'name="{key}"': text.encode() for key, text in fields.items()}
        parts |= {'name="csrf"': self.csrf.encode(), f'name="file"; filename="{name}"': content}
        body = b"".join(
            f"--edge-of-part\r\nContent-Disposition: form-data; {about}\r\n\r\n".encode()
            + data
            + b"\r\n"
            for about, data in parts.items()
        )
        kind = {"Content-Type": "multipart/form-data; boundary=edge-of-part"}
        return self.send("POST", "/faq/files", body + b"--edge-of-part--\r\n", kind)

    def send(self, method, path, body, headers):
        cookie = "; ".join(f"{name}={value}" for name, value in self.cookies.items() if value)
        got = Inbound(f"/console{path}", {"Cookie": cookie} | headers, body, method).post(
            self.url, 300
        )
        for header in got.headers.getall("Set-Cookie", []):
            self.cookies |= {name: one.value for name, one in SimpleCookie(header).items()}
        if got.status == 303:
            return self.get(got.headers["Location"].removeprefix("/console"))
        if token := re.search(rb'name="csrf" value="(\w+)"', got.body):
            self.csrf = token[1].decode()
        return Page(self, path, got.status, got.headers, got.body)
