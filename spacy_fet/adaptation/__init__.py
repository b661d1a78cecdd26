"""A typer for the user's own types, from a few dozen to a few thousand examples."""

from .run import Adaptation, adapt

__all__ = ["Adaptation", "adapt"]
