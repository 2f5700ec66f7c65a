"""What `botsa doctor` looks at. It sends no message, unless asked for a test alert."""

import asyncio
import os
import stat
import time
from collections.abc import Iterator
from contextlib import AsyncExitStack, suppress
from difflib import get_close_matches

from dotenv import dotenv_values

from adapters.base import Adapter, Finding, Moved, Rejected, SendError
from bot.content.encoder_files import EXTRA_IS_MISSING
from bot.content.engines import open_encoder
from bot.content.languages import unreviewed_safety
from bot.content.repository import ContentRepository
from bot.content.upgrades import corrections
from bot.service.alert_targets import Target, sms_adapter
from bot.service.alerts import Alerter, has_alert_target
from bot.service.channels import configured_adapters
from bot.service.going_live import going_live
from bot.service.log import configure_log
from bot.service.problems import current_problems, target_failure
from bot.service.redis_cache import RedisCache
from bot.settings import Settings, load_settings, variable
from bot.store.crypto import key_file, open_crypto
from bot.store.database import open_database
from core.errors import BotsaError
from core.urgent import UrgentDetector, shipped_rulebook
from core.urgent.sources import LANGUAGES


def findings(*, test_alert: bool = False) -> Iterator[Finding]:
    configure_log()
    try:
        settings = load_settings()
        adapters = configured_adapters(settings)
    except BotsaError as error:
        yield Finding(False, str(error))
        return
    yield Finding(True, "The settings are complete.")
    yield from _misspelt_settings()
    store = _store(settings, live=bool(adapters))
    for check in (store, _redis(settings), _encoder(settings), _emergency_model(settings)):
        try:
            yield from check
        except BotsaError as error:
            yield Finding(False, str(error))
    if not adapters:
        yield Finding(True, "No channel is on, so only the console and `botsa chat` can ask.")
    if (adapters or test_alert) and not has_alert_target(settings):
        fix = "Set BOTSA_ALERT_TELEGRAM_CHAT, BOTSA_ALERT_WEBHOOK_URL or BOTSA_ALERT_SMS_TO."
        yield Finding(False, f"Nobody is told of urgent messages. {fix}")
    yield from asyncio.run(_channels_and_alerts(settings, adapters, test_alert))


def _misspelt_settings() -> Iterator[Finding]:
    known = [variable(field) for field in Settings.model_fields]
    for name in sorted({*os.environ, *dotenv_values(".env")}.difference(known)):
        if name.startswith("BOTSA_"):
            near = "".join(f" Did you mean {n}?" for n in get_close_matches(name, known, 1, 0.8))
            yield Finding(False, f"{name} is not a setting, so it has no effect.{near}")


def _store(settings: Settings, *, live: bool) -> Iterator[Finding]:
    with open_database(settings) as database:
        database.probe()
        yield Finding(True, f"The database ({database.file or 'PostgreSQL'}) can be written.")
        open_crypto(settings, database)
        yield Finding(True, "The secret key is the database's own.")
        contents = ContentRepository(database, settings.languages).read()
        entries, waiting = contents.entries, corrections(contents)
        steps = going_live(settings, database, [], unreviewed_safety(contents))
    if not any(contents.default_language in entry.texts for entry in entries):
        text = (
            f"No entry is in the default language, {contents.default_language}. Put the FAQ's own "
            "language first in BOTSA_LANGUAGES."
        )
        yield Finding(True, text, is_warning=True)
    key = key_file(settings)
    if key.exists() and key.stat().st_mode & (stat.S_IRWXG | stat.S_IRWXO):
        yield Finding(False, f"Other users can read the secret key. Run: chmod 600 {key}")
    if unreviewed := sum(not entry.original.reviewed for entry in entries):
        yield Finding(
            not live,
            f"{'' if live else 'Fine for a trial, but '}{unreviewed:,} of {len(entries):,} FAQ "
            "entries are not reviewed. Before going live, have a clinician check them in "
            "the console, under FAQ, Review.",
        )
    else:
        yield Finding(True, f"All {len(entries):,} FAQ entries are reviewed.")
    for step in steps:  # the alert targets have checks of their own
        if not step.is_done and step.name != "alert":
            yield Finding(True, step.advice, is_warning=True)
    if waiting:
        text = f"{len(waiting):,} correction(s) to the starter FAQ wait in the console, under FAQ."
        yield Finding(True, text, is_warning=True)


def _redis(settings: Settings) -> Iterator[Finding]:
    if settings.redis_url:
        up = RedisCache(settings).is_up()
        down = "Redis does not answer. Start it, or correct BOTSA_REDIS_URL."
        yield Finding(up, "Redis answers." if up else down)


def _encoder(settings: Settings) -> Iterator[Finding]:
    off = "The sentence encoder is off (BOTSA_ENCODER), so matching is less accurate."
    encoder = open_encoder(settings)
    yield Finding(True, "The sentence encoder loads." if encoder else off)
    if encoder and len(encoder.with_extra) == 1:
        yield Finding(True, EXTRA_IS_MISSING, is_warning=True)


def _emergency_model(settings: Settings) -> Iterator[Finding]:
    detector = UrgentDetector(shipped_rulebook(), settings.private_folder("index"), None)
    yield Finding(not detector.fault, detector.fault or "The classifier of emergencies loads.")
    if unfitted := [code for code in LANGUAGES if not detector.is_screened(code)]:
        text = (
            f"The classifier of emergencies was not fitted on {', '.join(unfitted)}, so only the "
            "plain signs are used there. To refit it, see docs/urgent.md."
        )
        yield Finding(True, text, is_warning=True)


async def _channels_and_alerts(
    settings: Settings, adapters: dict[str, Adapter], test_alert: bool
) -> list[Finding]:
    found, opened = [], {}
    async with AsyncExitStack() as stack:
        for name, adapter in adapters.items():
            try:
                await adapter.open()
            except BotsaError as error:
                found.append(Finding(False, str(error)))
                continue
            stack.push_async_callback(adapter.close)
            opened[name] = adapter
            found += await adapter.check()
        with suppress(BotsaError):  # the store's own check has reported it
            found += await _alerts(settings, opened, test_alert)
    return found


async def _alerts(settings: Settings, adapters: dict[str, Adapter], test: bool) -> list[Finding]:
    """Each target, and whatever else the running service has noticed."""
    with open_database(settings) as database:
        crypto = open_crypto(settings, database)
        alerter = Alerter(settings, database, crypto, adapters)
        for target in alerter.targets if test else ():
            await alerter.send_test(target)
        problems = current_problems(settings, database, crypto, adapters, time.time())
    failing = {problem.alert.subject for problem in problems}
    working = [target for target in alerter.targets if target.label not in failing]
    found = [Finding(False, problem.text) for problem in problems]
    return found + [await _target(target, settings, adapters, test) for target in working]


async def _target(
    target: Target, settings: Settings, adapters: dict[str, Adapter], tested: bool
) -> Finding:
    note = ""
    try:
        if target.kind == "sms" and not sms_adapter(settings, adapters):
            raise Rejected("channel_is_off")
        if target.kind == "telegram" and "telegram" in adapters:
            await adapters["telegram"].probe(target.address)
    except Moved as moved:
        note = f" It is now a supergroup, which alerts follow: set its new id, {moved.to}."
    except SendError as error:
        return Finding(False, target_failure(target.label, str(error)))
    if tested:
        return Finding(True, f"A test alert went to {target.label}. See that it arrived.{note}")
    return Finding(True, f"Alerts go to {target.label}. --test-alert sends one.{note}")
