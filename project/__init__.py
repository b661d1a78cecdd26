"""The scripts behind project.yml. Run one from the repository's root: `python -m project.NAME`."""
