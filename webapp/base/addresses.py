"""Addresses by the hundred. Those of a list's rows differ only in their ids."""

from functools import lru_cache

from django.urls import get_script_prefix, reverse

# Stands for an id while an address is reversed.
_AN_ID = 2**62


def address_of(name: str, *arguments: int | str) -> str:
    """Django's `reverse`, which runs once for all addresses with the same name and texts."""
    shape = tuple(_AN_ID if isinstance(each, int) else each for each in arguments)
    ids = [each for each in arguments if isinstance(each, int)]
    return _pattern(name, shape, get_script_prefix()).format(*ids)


@lru_cache(maxsize=1024)
def _pattern(name: str, shape: tuple[int | str, ...], _prefix: str) -> str:
    return reverse(name, args=shape).replace(str(_AN_ID), "{}")
