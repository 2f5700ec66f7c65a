"""Encoders: words in, vectors of their meaning out."""

from core.encoders.base import MAX_TOKENS, Encoding, Floats, WordEncoder, unit
from core.encoders.letters import LetterEncoder
from core.encoders.sentence import Encoder

__all__ = ["MAX_TOKENS", "Encoder", "Encoding", "Floats", "LetterEncoder", "WordEncoder", "unit"]
