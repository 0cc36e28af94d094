"""A pytest plugin for Wine, whose `symlink` reports success and does nothing."""

import os


def _no_symlink(*_arguments: object, **_keywords: object) -> None:
    raise OSError("Wine makes no symbolic links.")


os.symlink = _no_symlink
