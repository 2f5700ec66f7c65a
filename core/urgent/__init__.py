"""Recognising texts that tell of an emergency, before and apart from any FAQ."""

from core.urgent.categories import Category, Rulebook, shipped_rulebook
from core.urgent.detector import UrgentDetector

__all__ = ["Category", "Rulebook", "UrgentDetector", "shipped_rulebook"]
