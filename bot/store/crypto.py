"""The installation's key: pseudonyms for senders, and encryption for addresses and sessions."""

import hmac
import os
import secrets
from pathlib import Path

from cryptography.hazmat.primitives.ciphers.aead import AESGCMSIV
from pydantic import TypeAdapter

from adapters.message import Address, Medium, Message
from bot.settings import Settings
from bot.store.database import Database
from bot.store.schema import properties
from core.errors import SetupError

KEY_PROPERTY = "key fingerprint"
HALF_KEY = 16  # characters of a turn's key that name its message, whatever came before it
_NONCE_BYTES = 12
_ADDRESS = TypeAdapter(Address)


class Crypto:
    def __init__(self, key: str) -> None:
        def derived(purpose: bytes) -> bytes:
            return hmac.digest(key.encode(), purpose, "sha256")

        self._naming_key = derived(b"naming")
        self._cipher = AESGCMSIV(derived(b"sealing"))  # SIV: safe for billions of random nonces
        self.fingerprint = derived(b"fingerprint").hex()[:32]

    def _name(self, *parts: str) -> str:
        joined = "\0".join(parts).encode(errors="replace")
        return hmac.digest(self._naming_key, joined, "sha256").hex()[:32]

    def pseudonym(self, medium: Medium, sender: str) -> str:
        """The same through every gateway of a medium, so an opt-out outlives a change of one."""
        if medium != "telegram":
            sender = sender.removeprefix("+")  # gateways differ in whether they send it
        return self._name("sender", medium, sender)

    def turn_key(self, message: Message, *more: str) -> str:
        address = message.address
        return self._name("turn", address.channel, address.sender, message.id, *more)

    def encrypt(self, plain: bytes) -> bytes:
        nonce = os.urandom(_NONCE_BYTES)
        return nonce + self._cipher.encrypt(nonce, plain, None)

    def decrypt(self, encrypted: bytes) -> bytes:
        return self._cipher.decrypt(encrypted[:_NONCE_BYTES], encrypted[_NONCE_BYTES:], None)

    def encrypt_address(self, address: Address) -> bytes:
        return self.encrypt(_ADDRESS.dump_json(address))

    def decrypt_address(self, encrypted: bytes) -> Address:
        return _ADDRESS.validate_json(self.decrypt(encrypted))


def key_file(settings: Settings) -> Path:
    return settings.data_dir / "secret.key"


def existing_key(settings: Settings) -> str | None:
    if settings.secret_key:
        return settings.secret_key.get_secret_value()
    try:
        return key_file(settings).read_text(encoding="utf-8", errors="replace").strip()
    except FileNotFoundError:
        return None
    except OSError as error:
        raise SetupError(f"{key_file(settings)} cannot be read: {error.strerror}.") from error


def open_crypto(settings: Settings, database: Database) -> Crypto:
    """Makes a key only for a database that has never had one: a new key forgets every opt-out."""
    file = key_file(settings)
    with database.write() as connection:
        # Claiming the row first makes processes that start together take turns.
        claim = database.insert(properties).values(name=KEY_PROPERTY, value="")
        connection.execute(claim.on_conflict_do_nothing())
        expected, key = database.get_property(connection, KEY_PROPERTY), existing_key(settings)
        if not key and expected:
            raise SetupError(
                f"The secret key is missing. Put {file} back from your backup, or set "
                "BOTSA_SECRET_KEY to its content. Without it, opt-outs cannot be honoured."
            )
        if not key:
            settings.private_folder()
            key = _new_key(file)
        crypto = Crypto(key)
        if not expected:
            database.set_property(connection, KEY_PROPERTY, crypto.fingerprint)
        elif expected != crypto.fingerprint:
            source = "BOTSA_SECRET_KEY" if settings.secret_key else str(file)
            raise SetupError(
                f"The secret key in {source} is not the one that this database was made with. "
                "Put the right key back. With another, opt-outs cannot be honoured."
            )
    return crypto


def _new_key(file: Path) -> str:
    key = secrets.token_urlsafe(32)
    file.touch(mode=0o600)
    with file.open("w", encoding="utf-8") as stream:
        stream.write(key + "\n")
        stream.flush()
        os.fsync(stream.fileno())
    return key
