"""One reader for each format. Its records hold offsets and type names as the file has them."""
