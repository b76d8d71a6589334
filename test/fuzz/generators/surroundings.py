"""Disguises a region: changes its surroundings and its spelling, but not what it computes.

This is metamorphic testing. The main disguise moves an expression into a carrier (a function, a
method, a lambda or a macro) in some scope, where its value depends on a witness.
"""

import re
from collections.abc import Callable

from .dice import Dice
from .source import ASSIGNMENTS, FLOATS, Region, Source, Variable, before
from .witnesses import LOCAL, REMOTE, Witness

# Names that generated code and the runtime use.
TAKEN = (
    "array loop region team lanes launch reads writes run nest below reducing results scalar trip "
    "touched Int Team Shape Kernel1 NeedsScratch Trips Lanes Low own shuffle edit ref block side"
).split()

Edit = tuple[range, str]


class Disguise:
    """Each method without parameters returns the changed text, or None where it doesn't apply."""

    def __init__(self, dice: Dice, region: Region, suffix: str) -> None:
        self.dice, self.pick, self.suffix = dice, dice.pick, suffix
        self.region, self.source, self.words = region, region.source, region.words
        head = self.words[region.declaration.start:region.body]
        self.is_template = "template" in head
        is_function = "(" in head and not {"operator", "struct", "class", "main"} & set(head)
        name = head[head.index("(") - 1] if is_function else ""
        is_first = not re.search(rf"\b{name}\(", self.source.context)
        # The name of a free function that isn't declared earlier.
        self.function = name if name and is_first and head[head.index("(") - 2] != "::" else ""
        self.above = self.opening = self.below = self.neighbours = ""

    def finish(self, *edits: Edit) -> str:
        region, above, below = self.region, self.above, self.below
        if self.neighbours and self.function:
            above += f"namespace caller$ {{\n{self.neighbours}\n"
            below = f"}}\nusing caller$::{self.function};\n{below}"
        opening = before(region.body + 1 if region.is_kernel else region.directive)
        text = self.source.edited(
            (before(region.declaration.start), above),
            *[(opening, f"{self.opening}\n")] * bool(self.opening),
            *edits,
            (before(region.declaration.stop), f"\n{below}\n"),
        )
        text = re.sub(r"\bFN\b", "__device__" if region.is_kernel else "", text)
        return re.sub(r"\bHD\b", "__host__ __device__", text).replace("$", self.suffix)

    def stands_alone(self) -> bool:
        """Whether a declaration may go before the directive."""
        return self.region.is_kernel or self.words[self.region.directive - 1] in ";{}"

    def witness(self, choices: list[Witness]) -> Witness:
        is_kernel = self.region.is_kernel
        return self.dice.choice([each for each in choices if not (each.is_for_host and is_kernel)])

    def operand(self) -> tuple[range, str] | None:
        """An expression and its type. Data is likelier than what steers the loops."""
        region, choices = self.region, []
        for span in region.operands():
            variable = region.visible(span.start)[self.words[span.start]]
            steers = region.is_in_header(span.start)
            if steers and variable.is_counter:
                continue
            steers |= self.words[self.source.around[span.start]] == "["
            choices += [(span, variable.type)] * (1 if steers else 30 if variable.rank else 4)
        return self.dice.choice(choices) if choices else None

    def witnessed(self, value: str, kind: str, witness: Witness) -> str:
        # A product would change a NaN's bits.
        if kind.split()[-1] in FLOATS or self.dice.chance(0.3):
            return f"({witness.value} == 1 ? {value} : static_cast<{kind}>(0))"
        return f"static_cast<{kind}>(({value}) * ({witness.value}))"

    def scoped(self, declarations: str, witness: Witness, name: str) -> str:
        """Puts the declarations in some namespace, and returns how the region spells the name."""
        opening, closing, prefix = self.pick(
            ("", "", ""), ("", "", ""), ("namespace lib$ {", "}", "lib$::"),
            ("namespace lib$::detail {", "}", "lib$::detail::"),
            ("namespace lib$ { inline namespace v1 {", "} }", "lib$::"),
            ("namespace lib$ { namespace {", "} }", "lib$::"),
        )
        self.above += f"{opening}\n{witness.declarations}\n{declarations}\n{closing}\n"
        if witness.below:
            self.below += f"{opening}\n{witness.below}\n{closing}\n"
        if witness.decoy.startswith("#") or (prefix and self.dice.chance(0.3)):
            self.above += f"{witness.decoy}\n"
        elif "HD" in witness.decoy or self.dice.chance(0.5):
            self.neighbours += witness.decoy
        else:
            self.opening += witness.decoy
        how = self.pick("qualified", "qualified", "declaration", "directive", "alias")
        if not prefix or how == "qualified":
            return prefix + name
        self.opening += {
            "declaration": f"using {prefix}{name};", "directive": f"using namespace {prefix[:-2]};",
            "alias": f"namespace brief$ = {prefix[:-2]};",
        }[how]
        return "brief$::" * (how == "alias") + name

    def carrier(self, result: str, parameters: list[str], body: str, witness: Witness) -> str:
        """Declares something callable with this body, and returns its callee."""
        listed, body = ", ".join(parameters), f"{{ {witness.statements} {body} }}"
        kind = self.pick(*["function"] * 2, "template", "static", "method", "functor", "lambda")
        if kind == "lambda":
            self.above += f"{witness.declarations}\n"
            self.below += f"{witness.below}\n"
            self.opening += f"const auto help$ = []({listed}) -> {result} {body};"
            return "help$"
        if kind == "function":
            text = f"{self.pick('', 'inline', 'static')} FN {result} help$({listed}) {body}"
            return self.scoped(text, witness, "help$")
        if kind == "template":
            text = f"template <class Result> FN Result help$({listed}) {body}"
            return self.scoped(text, witness, "help$") + f"<{result}>"
        if kind == "static":
            text = f"struct Tool$ {{ static FN {result} help({listed}) {body} }};"
            return self.scoped(text, witness, "Tool$") + "::help"
        member = "help" if kind == "method" else "operator()"
        text = f"struct Tool$ {{ int spare; FN {result} {member}({listed}) const {body} }};"
        tool = self.scoped(text, witness, "Tool$")
        self.opening += f"const {tool} tool${{}};"
        return "tool$" + ".help" * (kind == "method")

    def passable(self, span: range) -> list[Variable] | None:
        used = self.region.uses(span)
        return None if used is None or any(each.rank > 1 for each in used) else used

    def into_helper(self) -> str | None:
        """The helper gets the operand's variables, or else its value."""
        if not (site := self.operand()) or not self.stands_alone():
            return None
        (span, kind), witness = site, self.witness(REMOTE)
        text, used = self.source.spelled(span), self.passable(span)
        is_pure = ASSIGNMENTS.isdisjoint(self.words[span.start:span.stop])
        if used and is_pure and self.dice.chance(0.7):
            parameters = [each.parameter() for each in used]
            value, arguments = text, ", ".join(each.name for each in used)
        else:
            parameters, value, arguments = [f"{kind} v"], "v", text
        callee = self.carrier(kind, parameters, f"return {self.witnessed(value, kind, witness)};",
                              witness)
        return self.finish((span, f"{callee}({arguments})"))

    def statement_into_helper(self) -> str | None:
        """An `if` around the statement becomes an early return."""
        region, words = self.region, self.words
        starts = [at for at in region.boundaries() if words[at] == "if" or region.variable(at)]
        if not starts or not self.stands_alone():
            return None
        span = self.source.statement(self.dice.choice(starts))
        used = self.passable(span)
        if not used or any(each.rank and words[at + 1] != "[" for at in span
                           if (each := region.variable(at))):
            return None
        body = self.source.spelled(span)
        if words[span.start] == "if":
            rest = range(self.source.partner[span.start + 1] + 1, span.stop)
            test = self.source.spelled(range(span.start + 1, rest.start))
            body = self.pick(
                f"if (!{test}) return;",
                f"switch ({test} ? 0 : 1) {{ case 1: return; default: break; }}"
            ) + self.source.spelled(rest)
        witness = self.witness(REMOTE)
        written = {words[at] for at in span if region.is_written(range(at, at + 1))}
        parameters = [each.parameter(each.name in written) for each in used]
        body = f"if ({witness.value} != 1) return; {body}"
        callee = self.carrier("void", parameters, body, witness)
        return self.finish((span, f"{callee}({', '.join(each.name for each in used)});"))

    def into_macro(self) -> str | None:
        if not (site := self.operand()):
            return None
        name = self.pick("PASS$", self.dice.choice(TAKEN))
        if self.is_used(name):
            return None
        self.above, self.below = f"#define {name}(value) (value)\n", f"#undef {name}"
        return self.finish((site[0], f"{name}({self.source.spelled(site[0])})"))

    def with_local(self) -> str | None:
        if not (site := self.operand()) or not self.stands_alone():
            return None
        (span, kind), witness, region = site, self.witness(LOCAL), self.region
        if witness.value == "list" and self.is_used("list"):
            return None
        self.above = f"{witness.declarations}\n"
        edits = [(span, self.witnessed(self.source.spelled(span), kind, witness))]
        if region.is_kernel or self.dice.chance(0.5):
            self.opening = witness.statements
            return self.finish(*edits)
        return self.finish((before(region.span.start), f"{{ {witness.statements}\n"), *edits,
                           (before(region.span.stop), "}\n"))

    def is_used(self, name: str) -> bool:
        return name in self.source.in_macros or bool(re.search(rf"\b{name}\b", self.source.text))

    def rename(self) -> str | None:
        """A counter hides an outer variable, or any variable takes a name of the runtime's."""
        region, words = self.region, self.words
        if not region.variables:
            return None
        counters = [each for each in region.variables if each.is_counter and each.at in region.span]
        hides = bool(counters) and self.dice.chance(0.6)
        old = self.dice.choice(counters if hides else region.variables)
        scope = range(old.at, old.sight.stop)
        fixed = self.source.in_macros | set(re.findall(r"\w+", " ".join(
            word for word in words if word.startswith("#pragma")
        )))
        if hides:
            inside = fixed | set(words[scope.start:scope.stop])
            names = [words[at] for at in range(region.span.start, old.at)
                     if (each := region.variable(at)) and old.at in each.sight]
            names = [name for name in names if name not in inside][-4:]
        else:
            names = [name for name in TAKEN if not self.is_used(name)]
        if not names or old.name in fixed or not old.sight:
            return None
        new = self.dice.choice(names)
        return self.finish(*[(range(at, at + 1), new) for at in scope
                             if at == old.at or region.variable(at) is old])

    def into_template(self) -> str | None:
        """A type in the body becomes a template parameter."""
        region, words, types = self.region, self.words, self.source.types
        uses = [at for at in range(region.body, region.declaration.stop)
                if words[at] in types and not {words[at - 1], words[at + 1]} & (types | {"::"})]
        if not uses or not self.function or self.is_template:
            return None
        kind, start = words[self.dice.choice(uses)], region.declaration.start
        return self.finish(
            (before(start + words[start].startswith("#")), f"template <class Type$ = {kind}>\n"),
            *[(range(at, at + 1), "Type$") for at in uses if words[at] == kind],
        )

    def into_lambda(self) -> str | None:
        if self.region.is_kernel or "return" in self.source.spelled(self.region.span):
            return None
        self.opening = "[&] {"
        return self.finish((before(self.region.span.stop), "}();\n"))

    def with_attribute(self) -> str | None:
        if self.region.is_kernel or not self.function or self.is_template:
            return None
        self.above = "#if defined(__GNUC__) && !defined(__clang__)\n__attribute__((cold))\n#endif\n"
        return self.finish()


KINDS: dict[Callable[[Disguise], str | None], float] = {
    Disguise.into_helper: 8, Disguise.statement_into_helper: 3, Disguise.with_local: 6,
    Disguise.into_macro: 1.5, Disguise.rename: 3, Disguise.into_template: 1,
    Disguise.into_lambda: 0.7, Disguise.with_attribute: 0.5,
}


def disguise(dice: Dice, text: str, context: str, name: str) -> str:
    """Applies one to three disguises. The context is the program's text before this."""
    for turn in range(dice.pick(1, 1, 2, 3)):
        source = Source(text, context)
        region = Region(source, dice.choice(source.directives))
        for _ in range(10):
            kind = dice.weighted(KINDS)
            if changed := kind(Disguise(dice, region, f"_{name}_{turn}")):
                text = changed
                break
        # Nothing may come between an attribute and its function.
        if kind is Disguise.with_attribute:
            break
    return text
