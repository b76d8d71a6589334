"""Takes a program's regions through culoom, nvcc and the simulator, and judges each."""

import re
import subprocess
import sys
from collections.abc import Callable, Iterator
from enum import Enum
from pathlib import Path
from typing import NamedTuple

from programs import Program, Regions, owners

sys.path.append(str(Path(__file__).resolve().parents[1] / "support"))
import differential  # noqa: E402

Failure = differential.Failure

COMPILER_ERROR = r".*\berror\b.*:"
DECLINED = r".* warning: .*(?:is left unchanged|will run in order)"
FROM_VALIDATOR = ("in the generated code, ", "the generated code doesn't compile: ")
# culoom parses only a file that has a directive.
ANY_REGION = "void any(int *p) {\n#pragma culoom map_reduce\nfor (int i = 0; i < 9; ++i) p[i] = i;}"
SANITIZERS = ["address", "undefined", "float-cast-overflow", "pointer-subtract"]
# Rounding varies under an even seed, and lanes run apart under an odd one.
SEED = "11"


class Outcome(Enum):
    REWRITTEN = "rewritten"
    REFUSED = "refused"
    UNVALIDATED = "refused by the validator"
    UNDEFINED = "undefined"
    INVALID = "invalid"
    CRASHED = "crashed"
    UNCOMPILED = "uncompiled"
    WRONG = "wrong"


class Verdict(NamedTuple):
    outcome: Outcome
    complaint: str = ""


Verdicts = dict[str, Verdict]


def run(*command: object, seconds: float = differential.TIMEOUT_SECONDS
        ) -> subprocess.CompletedProcess[str]:
    """The limit is on CPU time, so that a busy machine changes no verdict."""
    return subprocess.run(["prlimit", f"--cpu={int(seconds)}", "--core=0", *map(str, command)],
                          capture_output=True, errors="backslashreplace", check=False)


def blame(log: str, start: str, source: Path) -> dict[str, str]:
    """Gives each region the first diagnostic that points into it, perhaps by a note."""
    owner = owners(source.read_text())
    found: dict[str, str] = {}
    for diagnostic in re.findall(rf"^{start}.*(?:\n(?!.*\b(?:error|warning)\b.*:).*)*", log, re.M):
        places = re.findall(rf"{source.name}[:(](\d+)|line (\d+) of \S*{source.name}", diagnostic)
        if name := next(filter(None, (owner(int(a or b)) for a, b in places)), None):
            found.setdefault(name, diagnostic)
    return found


class Bench:
    """Each step drops some regions, with a verdict, and returns the others."""

    def __init__(self, program: Program, directory: str) -> None:
        self.program = program
        self.verdicts: Verdicts = {}
        self.source, self.output = Path(directory, "program.cu"), Path(directory, "output.cu")
        # The search for line breaks would take most of culoom's time.
        Path(directory, ".clang-format").write_text("ColumnLimit: 0\n")
        self.write({})
        self.test = differential.Test(self.source)
        self.flags = [*self.test.includes(), *self.test.flags()]
        self.nvcc = ["nvcc", "-w", *differential.FOR_SIMULATOR, f"-I{runtime()}", *self.flags]

    def write(self, regions: Regions) -> None:
        self.source.write_text(self.program.text(regions))

    def without(self, regions: Regions, verdicts: Verdicts) -> Regions:
        self.verdicts |= {name: each for name, each in verdicts.items() if name in regions}
        return {name: text for name, text in regions.items() if name not in verdicts}

    def halved(self, regions: Regions, step: Callable[[Regions], Regions], verdict: Verdict
               ) -> Regions:
        """Bisects for the cause of a failure that names no region."""
        items = list(regions.items())
        if len(items) < 2:
            return self.without(regions, dict.fromkeys(regions, verdict))
        kept = step(dict(items[:len(items) // 2])) | step(dict(items[len(items) // 2:]))
        if len(kept) == len(regions):
            raise Failure(f"a program fails, but neither half does:\n{verdict.complaint}")
        return step(kept)

    def rewrite(self, writes: bool) -> tuple[subprocess.CompletedProcess[str], dict[str, str]]:
        done = run("culoom", self.source, *(["-o", self.output] if writes else ["-n"]), "--",
                   "-arch=sm_90", "-ferror-limit=0", *self.flags)
        return done, blame(done.stderr, r"\S+ (?:fatal )?error: ", self.source)

    def accepted(self, regions: Regions, needs_output: bool = True) -> Regions:
        """Those that culoom rewrites. It writes no output while any region is refused."""
        if not regions:
            return {}
        self.write(regions)
        done, errors = self.rewrite(needs_output)
        verdicts = dict.fromkeys(blame(done.stderr, DECLINED, self.source),
                                 Verdict(Outcome.REFUSED))
        if done.returncode == 0:
            return self.without(regions, verdicts)
        if done.returncode != 1 or not errors:
            complaint = f"exit status {done.returncode}\n{done.stderr[-2000:]}"
            return self.halved(regions, self.accepted, Verdict(Outcome.CRASHED, complaint))
        for name, error in errors.items():
            is_late = any(phrase in error.partition("\n")[0] for phrase in FROM_VALIDATOR)
            verdicts[name] = Verdict(Outcome.UNVALIDATED if is_late else Outcome.REFUSED, error)
        # An error that remains without the directives is the generator's.
        text = self.program.text({name: regions[name] for name in errors})
        self.source.write_text(re.sub(r"#pragma culoom", "#pragma other", text) + ANY_REGION)
        invalid = self.rewrite(writes=False)[1]
        verdicts |= {name: Verdict(Outcome.INVALID, error) for name, error in invalid.items()}
        regions = self.without(regions, verdicts)
        # culoom validates the regions that it accepts, if its input parses.
        if needs_output or invalid:
            return self.accepted(regions, needs_output)
        return regions

    def originals(self, regions: Regions) -> dict[str, str]:
        """What each region prints without culoom, if its behaviour is defined."""
        self.write(regions)
        program, nvcc = self.source.with_name("original"), self.nvcc
        launcher: list[str] = ["culoom-sim"]
        if self.program.may_be_undefined:
            flags = [f"-fsanitize={name}" for name in SANITIZERS] + ["-fno-sanitize-recover=all"]
            nvcc = [*nvcc, "-Xcompiler", ",".join(flags)]
            options = "detect_leaks=0:redzone=2048:symbolize=0:detect_invalid_pointer_pairs=2"
            launcher = ["env", f"ASAN_OPTIONS={options}"]
        try:
            differential.compile_original(differential.Test(self.source), nvcc, program)
        except Failure as failure:
            if not (errors := blame(str(failure), COMPILER_ERROR, self.source)):
                raise
            verdicts = {name: Verdict(Outcome.INVALID, error) for name, error in errors.items()}
            return self.originals(self.without(regions, verdicts))
        printed = {}
        for name in regions:
            done = run(*launcher, program, name, seconds=5)
            if done.returncode == 0:
                printed[name] = done.stdout
            else:
                outcome = Outcome.UNDEFINED if self.program.may_be_undefined else Outcome.INVALID
                self.verdicts[name] = Verdict(outcome, done.stderr)
        return printed

    def defined(self, regions: Regions) -> Regions:
        if not (regions and self.program.may_be_undefined):
            return regions
        return {name: regions[name] for name in self.originals(regions)}

    def compiled(self, regions: Regions, is_rewritten: bool = False) -> Regions:
        """Those whose output nvcc accepts."""
        if not (regions := regions if is_rewritten else self.accepted(regions)):
            return {}
        # This level compiles as fast as `max`, and its code runs in a tenth of the time.
        done = run(*self.nvcc, "-Ofc=mid", self.output, "-o", self.output.with_suffix(""))
        if done.returncode == 0:
            return regions
        if errors := blame(done.stderr, COMPILER_ERROR, self.output):
            verdicts = {name: Verdict(Outcome.UNCOMPILED, error) for name, error in errors.items()}
            return self.compiled(self.without(regions, verdicts))
        return self.halved(regions, self.compiled, Verdict(Outcome.UNCOMPILED, done.stderr))

    def executed(self, regions: Regions) -> Regions:
        """Runs each accepted region once, compiled with few optimizations."""
        wanted = self.originals(regions) if regions else {}
        defined = {name: regions[name] for name in wanted}
        regions, verdicts = self.compiled(defined, is_rewritten=defined == regions), {}
        simulate = ["culoom-sim", "--seed", SEED, self.output.with_suffix("")]
        together = run(*simulate)
        if not together.returncode and together.stdout == "".join(wanted[key] for key in regions):
            return regions
        for name in regions:
            done = run(*simulate, name, seconds=60)
            try:
                status = f"exit status {done.returncode}\n" * bool(done.returncode)
                differential.require_equal(wanted[name], done.stdout + status,
                                           f"with --seed {SEED}: {done.stderr}")
            except Failure as failure:
                verdicts[name] = Verdict(Outcome.WRONG, str(failure))
        return self.without(regions, verdicts)

    def failure(self, regions: Regions) -> Failure | None:
        """Runs the program as an execution test."""
        self.write(regions)
        try:
            differential.check(differential.Test(self.source), str(self.output.with_suffix("")))
        except Failure as failure:
            return failure
        return None

    def faults(self, regions: Regions) -> Iterator[tuple[str, Failure]]:
        failure = self.failure(regions) if regions else None
        if failure and len(regions) == 1:
            yield next(iter(regions)), failure
        elif failure:
            # The complaint's likeliest subject goes alone, and otherwise half do.
            named = re.search(r"^(?:-|.*error.*?)(region\d+)", str(failure), re.M)
            half = list(regions)[:len(regions) // 2]
            part = [named[1]] if named and named[1] in regions else half
            found = False
            for names in part, [name for name in regions if name not in part]:
                for fault in self.faults({name: regions[name] for name in names}):
                    found = True
                    yield fault
            if not found:
                raise Failure(f"a program fails, but none of its regions does alone:\n{failure}")

    def tested(self, regions: Regions) -> Regions:
        outcomes = {"the original": Outcome.INVALID, "compile": Outcome.UNCOMPILED}
        regions = self.defined(regions)
        return self.without(regions, {
            name: Verdict(outcomes.get(failure.step, Outcome.WRONG), str(failure))
            for name, failure in self.faults(regions)
        })


def runtime() -> str:
    return differential.execute("culoom", "--print-include-dir").strip()
