"""The ready English model: a saved typer in int8 form, and its card."""

from pathlib import Path

READY_FOLDER = Path(__file__).parent
# The checkpoint that it was trained from. It is never downloaded.
READY_ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
