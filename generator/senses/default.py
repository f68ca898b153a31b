"""The default way to divide pages by sense."""

from generator.senses.paper import split

__all__ = ["split"]
