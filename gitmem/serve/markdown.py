"""Markdown as a tree of plain values. HTML in it stays text, and no image is ever loaded."""

from collections.abc import Iterator
from itertools import pairwise

from markdown_it import MarkdownIt
from markdown_it.token import Token

from gitmem.serve import colours

Node = str | dict[str, object]  # a text; or "tag" and "children", with an "href" or "start"

MAX_CHARACTERS = 200_000

_MAX_DEPTH = 30
_PARSER = MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"])


def tree(text: str) -> list[Node]:
    """What is past the limit stays plain."""
    nodes: list[Node] = []
    open_lists = [nodes]
    for token in _flat(_PARSER.parse(text[:MAX_CHARACTERS])):
        if token.hidden:
            continue
        if token.nesting > 0 and len(open_lists) > _MAX_DEPTH:
            open_lists.append(open_lists[-1])
        elif token.nesting > 0:
            children: list[Node] = []
            open_lists[-1].append({"tag": token.tag, **token.attrs, "children": children})
            open_lists.append(children)
        elif token.nesting < 0:
            open_lists.pop()
        else:
            open_lists[-1].append(_leaf(token))
    if rest := text[MAX_CHARACTERS:]:
        nodes.append({"tag": "pre", "children": [rest]})
    return nodes


def first_paragraph(text: str) -> str:
    """The words of the first one that has a sentence, and not only badges or markup."""
    for opening, inline in pairwise(_PARSER.parse(text[:10_000])):
        if opening.type == "paragraph_open" and not opening.level:
            parts = (token for token in inline.children or () if token.type != "image")
            # A line break has no content, and stands for a space.
            words = "".join(token.content or " " for token in parts if not token.nesting).split()
            if len(words) > 4 and words[0][0].isalnum():
                return " ".join(words)
    return ""


def _flat(tokens: list[Token]) -> Iterator[Token]:
    for token in tokens:
        yield from token.children or () if token.type == "inline" else [token]


def _leaf(token: Token) -> Node:
    match token.type:
        case "fence" | "code_block":
            return _code(token.content.removesuffix("\n"), "".join(token.info.split()[:1]))
        case "code_inline":
            return {"tag": "code", "children": [token.content]}
        case "softbreak" | "hardbreak" | "hr":
            return {"tag": token.tag, "children": []}
        case "image":
            return {"tag": "a", "href": token.attrs["src"], "children": [token.content or "image"]}
    return token.content


def _code(text: str, language: str) -> Node:
    lines = text.split("\n")
    coloured = colours.of_language(language, lines) if language.isalnum() else []
    return {"tag": "pre", "children": [], "lines": lines, "colours": coloured}
