"""What a helpline needs before people rely on it, for the console and `botsa doctor` alike."""

from collections.abc import Sequence
from dataclasses import dataclass

from bot.service.alert_targets import Target
from bot.settings import Settings
from bot.store.alerts import target_failures
from bot.store.database import Database
from bot.store.setup_steps import done_steps

# An admin may tick these: a country may have no such line, and PostgreSQL has its own backups.
WAIVERS = {"child": "Our country has none", "backup": "We back up another way"}


@dataclass(frozen=True, slots=True)
class Step:
    name: str
    title: str
    is_done: bool
    advice: str


def going_live(
    settings: Settings, database: Database, targets: Sequence[Target], unreviewed: Sequence[str]
) -> list[Step]:
    """`unreviewed` names the languages whose safety texts no clinician has read."""
    done, failing = done_steps(database), target_failures(database)
    return [
        Step(
            "alert",
            "An alert target that was tested",
            any(f"alert {one.id}" in done and one.id not in failing for one in targets),
            "Send a test alert, and check that it arrives."
            if targets
            else "Nobody outside the console is told of urgent messages. Set "
            "BOTSA_ALERT_TELEGRAM_CHAT, BOTSA_ALERT_WEBHOOK_URL or BOTSA_ALERT_SMS_TO.",
        ),
        Step(
            "emergency",
            "An emergency number",
            bool(settings.emergency_number),
            "Senders get no number to dial. Set BOTSA_EMERGENCY_NUMBER. Set BOTSA_CRISIS_NUMBER "
            "and BOTSA_ABUSE_NUMBER too, if your country has such lines.",
        ),
        Step(
            "child",
            "A child helpline's number, if the country has one",
            bool(settings.child_number) or "child" in done,
            "Set BOTSA_CHILD_NUMBER, which the safety texts for abuse and self-harm give.",
        ),
        Step(
            "safety",
            "Reviewed safety texts",
            not unreviewed,
            f"The safety texts in {', '.join(unreviewed)} are not reviewed. Have a clinician read "
            "them in the console, under FAQ, Urgent categories.",
        ),
        Step(
            "backup",
            "A backup",
            "backup" in done,
            "Keep a backup and the secret key on another machine. Run: botsa backup FILE",
        ),
    ]
