"""Other models, whose labels the ready model learns from."""
