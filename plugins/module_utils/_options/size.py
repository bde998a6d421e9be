"""The limits on what an option may hold. They lie far above real use, and keep a mistake from using up the memory."""

from __future__ import annotations

from collections.abc import Mapping

from .._model.errors import StackSetError, key_name

# A template may be 100 levels deep, and lies a few levels down in a list of stack sets.
MAX_DEPTH = 110
MAX_VALUES = 1_000_000
MAX_CHARACTERS = 64_000_000


def check_size(arguments: Mapping[str, object]) -> None:
    """What a YAML alias repeats counts each time, since that is how it will be sent."""
    for option, value in arguments.items():
        level, values, characters = [value], 0, 0
        for _depth in range(MAX_DEPTH + 1):
            below: list[object] = []
            for item in level:
                if isinstance(item, str):
                    characters += len(item)
                elif isinstance(item, Mapping):
                    below += (*item.keys(), *item.values())
                elif isinstance(item, (list, tuple)):
                    below += item
                if values + len(below) > MAX_VALUES or characters > MAX_CHARACTERS:
                    raise too_large(key_name(option))
            level, values = below, values + len(below)
            if not level:
                break
        else:
            raise too_deep(key_name(option))


def too_large(option: str) -> StackSetError:
    return StackSetError(
        f"{option} holds more than {MAX_VALUES:,} values or {MAX_CHARACTERS:,} characters, counting all that YAML "
        "aliases repeat. Use fewer aliases, or split the task."
    )


def too_deep(option: str) -> StackSetError:
    return StackSetError(f"{option} is nested too deeply, by more than {MAX_DEPTH} levels. Flatten it.")
