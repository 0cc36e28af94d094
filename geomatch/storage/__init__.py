"""Keeping a document: saving, the stored JSON, migrations, merging and the recovery journal."""
