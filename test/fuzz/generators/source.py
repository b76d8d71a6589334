"""Just enough parsing of C++ to change a region: brackets, statements and declarations.

A variable is known if its type is arithmetic, or a pointer to or array of such. Text that uses any
other name is left where it is.
"""

import re
from dataclasses import dataclass

TOKEN = re.compile(
    r"""//.*|/\*(?s:.*?)\*/|(^[ \t]*\#(?:.*\\\n)*.*|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|\d[\w.]*|\w+
    |<<=|>>=|->|::|\+\+|--|&&|\|\||<<|>>|[-+*/%&|^<>=!]=|\S)""",
    re.M | re.X,
)
FLOATS = {"float", "double"}
TYPES = FLOATS | set("bool char short int long signed unsigned size_t".split())
TYPES |= {"uint16_t", "uint32_t", "uint64_t"}
QUALIFIERS = {"const", "volatile", "constexpr", "static", "__shared__"}
ASSIGNMENTS = {"=", "++", "--", "<<=", ">>=", *(f"{sign}=" for sign in "+-*/%&|^")}
ARITHMETIC = {*"+-*/%^|", "<<", "==", "!=", "<=", ">=", "<", ">"}
BUILT_IN = set("threadIdx blockIdx blockDim gridDim true false min max fmaxf fminf if".split())


@dataclass
class Variable:
    name: str
    type: str  # of an element, with no qualifiers
    qualifiers: set[str]
    rank: int  # pointers and array dimensions
    at: int  # its name's token
    sight: range  # the tokens after its initializer that can see it
    is_counter: bool

    def parameter(self, by_reference: bool = False) -> str:
        kept = sorted(self.qualifiers & {"const", "volatile"})
        return " ".join([*kept, self.type, "*" * self.rank or "&" * by_reference]) + self.name


class Source:
    """A declaration at namespace scope that has a directive. A span is a range of tokens."""

    def __init__(self, text: str, context: str) -> None:
        self.text, self.context = text, context
        self.tokens = [token for token in TOKEN.finditer(text) if token[1]]
        self.words = [token[1].lstrip() for token in self.tokens] + [""] * 3
        self.partner: dict[int, int] = {}
        self.around: list[int] = []  # the bracket that each token is in, or -1
        opened = [-1]
        for at, word in enumerate(self.words):
            if word in (")", "]", "}"):
                self.partner[at] = opened.pop()
                self.partner[self.partner[at]] = at
            self.around.append(opened[-1])
            if word in ("(", "[", "{"):
                opened.append(at)
        whole = context + text
        macros = re.findall(r"^#define (\w+)((?:.*\\\n)*.*)", whole, re.M)
        self.macros = {name for name, _ in macros}
        self.in_macros = set(re.findall(r"\w+", " ".join(body for _, body in macros)))
        numbers = rf"(?:{'|'.join(TYPES)}| )+"
        self.types = TYPES | {
            first or second for first, second in re.findall(
                rf"^(?:using (\w+) = {numbers};|typedef {numbers} (\w+);)", context, re.M
            )
        }

        self.directives = [
            at for at, word in enumerate(self.words) if word.startswith("#pragma culoom")
        ]

    def outermost(self, at: int) -> int:
        while self.around[at] >= 0:
            at = self.around[at]
        return at

    def declaration(self, directive: int) -> range:
        """The declaration at namespace scope that has the directive."""
        is_inside = self.around[directive] >= 0
        body = self.outermost(directive) if is_inside else self.words.index("{", directive)
        start = body
        while start and self.words[start - 1] not in (";", "}"):
            if re.match(r"#(?!pragma culoom)", self.words[start - 1]):
                break
            start = self.partner.get(start - 1, start - 1)
        end = self.partner[body] + 1
        return range(start, end + (self.words[end] == ";"))

    def statement(self, start: int) -> range:
        word, end = self.words[start], start
        if word == "{":
            end = self.partner[start] + 1
        elif word.startswith("#") or word == "else":
            end = self.statement(start + 1).stop
        elif word in ("for", "while", "if", "switch"):
            end = self.statement(self.partner[self.words.index("(", start)] + 1).stop
            if word == "if" and self.words[end] == "else":
                end = self.statement(end).stop
        elif word == "do":
            end = self.partner[self.statement(start + 1).stop + 1] + 2
        else:
            while self.words[end] not in (";", "}", ""):
                end = self.partner.get(end, end) + 1
            end += self.words[end] == ";"
        return range(start, end)

    def variables(self, span: range) -> list[Variable]:
        found, words = [], self.words
        for start in span:
            at, specifiers = start, self.types | QUALIFIERS
            while words[at] in specifiers:
                at += 1
            kind = " ".join(word for word in words[start:at] if word in self.types)
            opening = self.around[start]
            if not kind or words[start - 1] in specifiers or opening < 0:
                continue
            is_counter = words[opening - 1] == "for"
            end = self.partner[opening]
            if words[opening] == "(":
                body = end + 1 + (words[end + 1] == "const")
                end = self.statement(body).stop if is_counter or words[body] == "{" else end
            qualifiers = set(words[start:at]) & QUALIFIERS
            while True:
                rank = 0
                while words[at] in ("*", "&", "const", "__restrict__"):
                    rank, at = rank + (words[at] == "*"), at + 1
                name = at
                if not words[name].isidentifier() or words[name] in specifiers:
                    break
                at += 1
                while words[at] == "[":
                    rank, at = rank + 1, self.partner[at] + 1
                while words[at] not in (",", ";", ")", "}", ""):
                    at = self.partner.get(at, at) + 1
                found.append(Variable(words[name], kind, qualifiers, rank, name, range(at, end),
                                      is_counter))
                if words[at] != "," or (words[opening] == "(" and not is_counter):
                    break
                at += 1
        return found

    def spelled(self, span: range) -> str:
        return self.text[self.tokens[span.start].start():self.tokens[span.stop - 1].end()]

    def edited(self, *edits: tuple[range, str]) -> str:
        """An empty span puts its text before that token."""
        text = self.text
        for span, new in reversed(sorted(edits, key=lambda edit: (edit[0].start, edit[0].stop))):
            start = self.tokens[span.start].start() if span.start < len(self.tokens) else len(text)
            end = self.tokens[span.stop - 1].end() if span else start
            text = text[:start] + new + text[end:]
        return text


def before(at: int) -> range:
    return range(at, at)


class Region:
    """What one directive covers: a statement in host code, or a kernel's body."""

    def __init__(self, source: Source, directive: int) -> None:
        self.source, self.directive, self.words = source, directive, source.words
        self.declaration = source.declaration(directive)
        self.is_kernel = "map_reduce" not in self.words[directive]
        self.body = self.words.index("{", self.declaration.start)
        self.span = source.statement(self.body if self.is_kernel else directive + 1)
        self.variables = source.variables(self.declaration)

    def visible(self, at: int) -> dict[str, Variable]:
        return {each.name: each for each in self.variables if at in each.sight}

    def variable(self, at: int) -> Variable | None:
        """The variable that a token uses."""
        if self.words[at - 1] in (".", "->", "::") or any(at == v.at for v in self.variables):
            return None
        return self.visible(at).get(self.words[at])

    def is_in_header(self, at: int) -> bool:
        while (at := self.source.around[at]) >= 0:
            if self.words[at - 1] == "for":
                return True
        return False

    def element(self, at: int) -> range | None:
        """The scalar, or the array's element, that starts at a token."""
        if not (variable := self.variable(at)):
            return None
        end = at + 1
        for _ in range(variable.rank):
            if self.words[end] != "[":
                return None
            end = self.source.partner[end] + 1
        return range(at, end)

    def is_written(self, span: range) -> bool:
        return self.words[span.stop] in ASSIGNMENTS or self.words[span.start - 1] in ("++", "--")

    def operands(self) -> list[range]:
        """The scalars and elements of which only the value is used."""
        found = []
        for span in filter(None, map(self.element, self.span)):
            first, last = self.words[span.start - 1], self.words[span.stop]
            is_copied = first == "=" and last == ";" and self.words[span.start - 3] != "&"
            if first != "&" and not self.is_written(span) and (
                first in ARITHMETIC | ASSIGNMENTS - {"="} or last in ARITHMETIC or is_copied
            ):
                found.append(span)
        return found

    def subscripts(self) -> list[range]:
        return [
            range(at + 2, self.source.partner[at + 1]) for at in self.span
            if self.words[at + 1] == "[" and self.variable(at)
        ]

    def boundaries(self) -> list[int]:
        """The tokens before which a statement may stand."""
        words, around = self.words, self.source.around
        return [
            at for at in self.span[1:]
            if words[at - 1] in ";{}" and words[at] not in ("else", "while", ";", ",", ")")
            and (block := around[at - 1] if words[at] == "}" and words[at - 1] != "{" else
                 at - 1 if words[at - 1] == "{" else around[at]) >= self.span.start
            and words[block] == "{" and words[block - 1][0] in ");{}#"
        ]

    def uses(self, span: range) -> list[Variable] | None:
        """The variables that a span needs, or None if it can't leave its function."""
        used, words = {}, self.words
        for at in span:
            word = words[at]
            if variable := self.variable(at):
                used[word] = variable
            elif word in self.source.macros or word.startswith("#"):
                return None
            elif word.isidentifier() and word not in self.source.types | BUILT_IN:
                is_call = words[at + 1] == "(" and re.search(
                    rf"^\w.* &?{word}\(", self.source.context, re.M
                )
                if not (is_call or word == "std" or words[at - 1] in (".", "::")):
                    return None
        return list(used.values())
