"""The model of Lin and Ji (2019) as plain torch modules. Nothing here knows spaCy."""
