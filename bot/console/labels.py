"""Plain names for what the database holds as codes."""

from bot.store.log import INTERRUPTED, NEVER_LEFT

DECISIONS = {
    "answer": "Answered",
    "menu": "Menu",
    "none": "Unknown",
    "urgent": "Urgent",
    "person": "Wants a person",
    "picked": "Picked",
    "declined": "None of these",
    "feedback": "Feedback",
    "browse": "Topics",
    "more": "More",
    "no_list": "No open list",
    "read": "Read a reply",
    "help": "Help",
    "greeting": "Greeting",
    "thanks": "Thanks",
    "stop": "Opted out",
    "start": "Started",
    "opted_out": "After opt-out",
    "erase": "Asked to erase",
    "erased": "Erased",
    "unreadable": "Unreadable",
    "group": "Group chat",
    "limited": "Over the limit",
    "support": "In a crisis",
    "waiting": "Waiting for a person",
    "counsellor": "For the counsellor",
    "confused": "Did not understand",
    "reaction": "Reaction",
    "notice": "Network's notice",
    "language": "Chose a language",
    "kept": "Did not erase",
}
COUNTED = DECISIONS | {"lost": "Answer did not arrive"}
SILENCES = {
    "acknowledged": "they were told already",
    "reaction": "it is only a reaction",
    "notice": "it is not from a person",
    "album": "the album had one",
    "provider": "the provider answered",
    "opted_out": "they opted out",
    "limit": "too many messages",
    "cap": "today's SMS are used up",
}
STATES = {
    "handed_over": "Sent",
    "sent": "Sent",
    "delivered": "Delivered",
    "queued": "Waiting to be sent",
    "sending": "Sending",
    "unknown": "May not have arrived",
    "failed": "Failed",
    "expired": "Expired",
    "held": "Held until they ask for it",
    "read": "Read",
}
CHANNELS = {
    "twilio": "Twilio",
    "telegram": "Telegram",
    "kannel": "Kannel",
    "africastalking": "Africa's Talking",
    "ussd": "USSD",
    "api": "API",
    "terminal": "Terminal",
    "simulator": "Try it",
}
REASONS = {
    "urgent": "Urgent",
    "person": "Asked for a person",
    "check": "Needs a look",
    "miss": "Not answered",
    "undelivered": "Got no reply",
    "contacted": "We wrote first",
}
REASON_HINTS = {
    "check": "These may be urgent, or are in a language in which the bot cannot tell.",
    "undelivered": "The reply did not arrive, or today's SMS were used up.",
}
EVENTS = {
    "taken": "Taken by {operator}",
    "released": "Put back by {operator}",
    "requeued": "Back in the inbox, as {operator} did not reply in time",
    "quiet": "Back in the inbox, as it went quiet with {operator}",
    "unreached": "Back in the inbox, as the reply from {operator} did not arrive",
    "closed": "Closed by {operator}: {text}",
    "reopened": "Reopened",
    "revealed": "Number shown to {operator}",
}
_WHY_LOST = {
    "never asked for": "They did not ask to read it within a week.",
    NEVER_LEFT: "Botsa was too busy to answer in time.",
    INTERRUPTED: "Botsa stopped while it was answering.",
    "opted out": "They opted out first.",
    "blocked": "They have blocked the bot.",
    "no_balance": "The account with the provider has no credit.",
    "unreachable": "The provider could not be reached in time.",
    # Twilio's codes
    "21408": "The Twilio account may not send to their country. Tell whoever runs the server.",
    "21610": "They have opted out with the provider.",
    "30003": "Their phone was off or out of reach.",
    "30005": "Their number is not in use.",
    "30007": "Their network filtered the message.",
    "63016": "WhatsApp allows no reply more than 24 hours after their last message.",
}
_WHY_IN_GENERAL = {
    "failed": "The provider refused it, or could not deliver it.",
    "expired": "It could not be sent in time.",
    "unknown": "The provider did not say whether it was sent.",
}


def why_lost(state: str, error: str | None) -> str:
    return _WHY_LOST.get(error or "") or _WHY_IN_GENERAL.get(state, "")
