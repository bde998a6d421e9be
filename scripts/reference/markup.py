"""Turns Ansible's markup, such as O(name) and M(stacksets.aws.cfn_stack_set), into Markdown."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence

from antsibull_docs_parser import dom
from antsibull_docs_parser.parser import Context, parse

from .sources import COLLECTION, as_list


def paragraphs(text: str | Sequence[str] | None) -> list[str]:
    lines = [" ".join(line.split()) for line in as_list(text)]
    return ["".join(map(_part, paragraph)) for paragraph in parse(lines, Context(), errors="exception")]


def inline(text: str | Sequence[str] | None) -> str:
    return " ".join(paragraphs(text))


def code(text: str) -> str:
    return f"`` {text} ``" if "`" in text else f"`{text}`"


def link(full_name: str) -> str:
    """A link where the plugin is ours, and so has a page."""
    collection, _, name = full_name.rpartition(".")
    return f"[{code(name)}]({name}.md)" if collection == COLLECTION else code(full_name)


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """Empty where there are no rows."""
    body = ["| " + " | ".join(cell.replace("|", r"\|") for cell in row) + " |" for row in rows]
    return "\n".join(["| " + " | ".join(header) + " |", "|" + "---|" * len(header), *body]) if body else ""


def _part(part: dom.AnyPart) -> str:
    match part:
        case dom.TextPart(text=text) | dom.RSTRefPart(text=text):
            return _escaped(text)
        case dom.CodePart(text=text) | dom.OptionValuePart(value=text) | dom.EnvVariablePart(name=text):
            return code(text)
        case dom.OptionNamePart(name=name, value=value) | dom.ReturnValuePart(name=name, value=value):
            return code(name if value is None else f"{name}: {value}")
        case dom.ItalicPart(text=text):
            return f"*{_escaped(text)}*"
        case dom.BoldPart(text=text):
            return f"**{_escaped(text)}**"
        case dom.ModulePart(fqcn=name) | dom.PluginPart(plugin=dom.PluginIdentifier(fqcn=name)):
            return link(name)
        case dom.URLPart(url=url):
            return f"<{url}>"
        case dom.LinkPart(text=text, url=url):
            return f"[{_escaped(text)}]({url})"
        case _:
            raise ValueError(f"There is no Markdown for {part}.")


def _escaped(text: str) -> str:
    # An underscore inside a word is no emphasis, and escaping it would make the pages hard to read as text.
    return re.sub(r"[\\`*<\[]|\b_|_\b", r"\\\g<0>", text)
