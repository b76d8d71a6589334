"""Witnesses: expressions that are 1 only if their text keeps its meaning when it is moved.

A `$` stands for a suffix that no other disguise has, `HD` for `__host__ __device__` and `FN` for
whatever lets the region call a function: nothing in host code, `__device__` in a kernel.
"""

from typing import NamedTuple


class Witness(NamedTuple):
    value: str
    declarations: str = ""  # at namespace scope
    decoy: str = ""  # of the same name, in a scope that the witness doesn't see
    statements: str = ""  # before the value, in a function
    below: str = ""  # at namespace scope, after the region
    is_for_host: bool = False


# Those that a helper uses.
REMOTE = [
    Witness("one$", "constexpr int one$ = 1;", "constexpr int one$ = 2;"),
    Witness("int(First$)", "enum { First$ = 1 };", "enum { First$ = 2 };"),
    Witness("int(word$(257))", "using word$ = unsigned char;", "using word$ = int;"),
    Witness("ONE$", "#define ONE$ 1", "#undef ONE$\n#define ONE$ 2"),
    Witness("by$()", "FN int by$(int k = 1);\nFN int by$(int k) { return k; }"),
    Witness("kind$(0)", "HD int kind$(long) { return 1; }", "HD int kind$(int) { return 2; }"),
    Witness("kind$(0)", "FN int kind$(long) { return 1; }",
            below="FN int kind$(int) { return 2; }"),
    Witness("kind$(1.f) - kind$('a')",
            "FN int kind$(double) { return 4; }\nFN int kind$(int) { return 3; }"),
    Witness("later$()", "FN int later$();",
            below="constexpr int unit$ = 1;\nFN int later$() { return unit$; }"),
    Witness("last$(Pair${0, 1})",
            "struct Pair$ { int a, b; };\nFN int last$(Pair$ p) { return p.b; }",
            "struct Pair$ { int b, a; };"),
    Witness("Unit${}.value", "constexpr int usual$ = 1;\nstruct Unit$ { int value = usual$; };",
            "constexpr int usual$ = 2;"),
    Witness("Size$<char>::value",
            "template <class T> struct Size$ { enum { value = sizeof(T) }; };"),
    Witness("less$(limit$, 5)",
            "constexpr int limit$ = 1;\n"
            "template <class T> FN T less$(const T &a, const T &b) { return a < b ? a : b; }",
            is_for_host=True),
    Witness("root$", statements="static const int root$ = int(std::sqrt(1.0));", is_for_host=True),
    Witness("table$[1]", statements="static constexpr int table$[] = {0, 1};", is_for_host=True),
    Witness("gain$", "int gain$ = 1;", "int gain$ = 2;", is_for_host=True),
    Witness("steps$[2]", "const int steps$[] = {3, 2, 1};", "const int steps$[] = {1, 2, 3};",
            is_for_host=True),
]

# Those that the region uses itself. Their statements may also open the region's block.
LOCAL = [
    Witness("kind$(fixed$)", "HD int kind$(const int &) { return 1; }\n"
            "HD int kind$(int &) { return 2; }",
            statements="int seed$ = 1; const int fixed$ = seed$;"),
    Witness("last$(taps$)", "template <int N> FN int last$(const int (&a)[N]) { return a[N - 1]; }",
            statements="int taps$[3] = {5, 3, 1};"),
    Witness("int(sizeof taps$ / 12)", statements="int taps$[3] = {5, 3, 1};"),
    Witness("int(sizeof(char[Terms$]))", statements="constexpr int Terms$ = 1;"),
    Witness("line$.slope", "struct Line$ { int slope, start;\n"
            "HD Line$(int s = 0, int b = 0) : slope(s), start(b) {} };",
            statements="Line$ line$(1, 4);"),
    Witness("step$.gain", "struct Step$ { int gain = 1; };", statements="Step$ step$;"),
    Witness("int(word$(257))", "using word$ = int;", statements="using word$ = unsigned char;"),
    Witness("int(decltype(narrow$)(257))", statements="unsigned char narrow$ = 0;"),
    Witness("(one$ * 2 - ::one$ + 1)", "constexpr int one$ = 2;", statements="int one$ = 1;"),
    Witness("int(First$)", "enum { First$ = 2 };", statements="enum { First$ = 1 };"),
    Witness("alias$", statements="int one$ = 1; const int &alias$ = one$;"),
    Witness("one$", "namespace a$ { constexpr int one$ = 1; }\nconstexpr int one$ = 2;",
            statements="using a$::one$;"),
    Witness("list", "namespace a$ { constexpr int list = 1; }",
            statements="using namespace std; using namespace a$;"),
    Witness("scale$", "int spare$[40];", is_for_host=True, statements="int scale$ = 1;\n"
            "{ int scale$ = 2; for (int at$ = 0; at$ < 40; ++at$) spare$[at$] = scale$; }"),
]
