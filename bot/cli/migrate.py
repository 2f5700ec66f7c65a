"""`botsa migrate`."""


def migrate() -> None:
    """Bring the stored data up to this release, as `botsa serve` does when it starts."""
    from bot.cli.progress import progress
    from bot.content.upgrades import upgrade
    from bot.settings import load_settings

    upgrade(load_settings(), progress)
    print("The stored data is up to date.")
