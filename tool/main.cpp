//===- main.cpp - The culoom command --------------------------------------===//

#include "culoom/Basic/FileKind.h"
#include "culoom/Driver/Files.h"
#include "culoom/Driver/HostCommand.h"
#include "culoom/Driver/Launcher.h"
#include "culoom/Driver/Output.h"
#include "culoom/Server/Server.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/InitLLVM.h"
#include "llvm/Support/PrettyStackTrace.h"
#include "llvm/Support/Regex.h"
#include "llvm/Support/WithColor.h"
#include <csignal>

using namespace llvm;
using namespace culoom;
using namespace culoom::driver;

namespace {

enum Status { Success, BadFile, WrongCall };

struct CommandLine {
  cl::OptionCategory Own{"Options"};
  cl::list<std::string> Inputs{cl::Positional, cl::cat(Own),
                               cl::desc("FILE|DIR... [-- COMPILER-FLAG...]")};
  cl::opt<std::string> Output{
      "o", cl::cat(Own), cl::value_desc("FILE"), cl::init("-"),
      cl::desc("Write to FILE, not to standard output")};
  cl::opt<bool> InPlace{"i", cl::cat(Own),
                        cl::desc("Rewrite the files in place")};
  cl::opt<std::string> Mirror{"output-dir", cl::cat(Own), cl::value_desc("DIR"),
                              cl::desc("Write a rewritten copy of the tree")};
  cl::opt<bool> Diff{"diff", cl::cat(Own),
                     cl::desc("Print the changes as a patch")};
  cl::opt<std::string> Fixes{
      "export-fixes", cl::cat(Own), cl::value_desc("FILE"),
      cl::desc("Write the changes as YAML for clang-apply-replacements")};
  cl::opt<bool> DryRun{"dry-run", cl::cat(Own),
                       cl::desc("Only print diagnostics (also -n)")};
  cl::alias ShortDryRun{"n", cl::aliasopt(DryRun), cl::desc("As --dry-run")};
  cl::opt<bool> Check{
      "check", cl::cat(Own),
      cl::desc("As --dry-run, and fail if a file would change")};
  cl::opt<std::string> Build{"p", cl::cat(Own), cl::value_desc("BUILD"),
                             cl::desc("Take flags, and by default files, from "
                                      "BUILD/compile_commands.json")};
  cl::list<std::string> ExtraFlags{
      "extra-arg", cl::cat(Own), cl::value_desc("FLAG"),
      cl::desc("Add a compiler flag for every file")};
  cl::opt<unsigned> Threads{
      "j", cl::cat(Own), cl::Prefix, cl::value_desc("N"),
      cl::desc("Parse N files at once; by default, one a core")};
  cl::opt<std::string> HeaderFilter{
      "header-filter", cl::cat(Own), cl::value_desc("REGEX"), cl::init(".*"),
      cl::desc("Rewrite only the headers whose paths match")};
  cl::opt<bool> Werror{"Werror", cl::cat(Own),
                       cl::desc("Take warnings for errors")};
  cl::opt<Detail> Explain{
      "explain", cl::cat(Own), cl::ValueOptional,
      cl::desc("Say in one line what each directive becomes"),
      cl::values(
          clEnumValN(Detail::Verdicts, "", ""),
          clEnumValN(Detail::All, "all", "Add a remark for each decision"))};
  cl::opt<bool> Suggest{
      "suggest", cl::cat(Own),
      cl::desc("Say where a directive would pay; with -i, add it")};
  cl::opt<bool> Restore{
      "restore", cl::cat(Own),
      cl::desc("Turn generated text back into its directives")};
  cl::opt<bool> Embed{"embed-runtime", cl::cat(Own),
                      cl::desc("Paste the runtime into the output")};
  cl::opt<bool> PrintInclude{
      "print-include-dir", cl::cat(Own),
      cl::desc("Print the directory that holds <culoom/runtime.cuh>")};
  cl::opt<bool> Serve{
      "lsp", cl::cat(Own),
      cl::desc("Be a language server on standard input and output")};
  // Editors add these two of their own accord.
  cl::opt<bool> Stdio{"stdio", cl::cat(Own), cl::Hidden,
                      cl::desc("With --lsp, the only transport")};
  cl::opt<int> Client{"clientProcessId", cl::cat(Own), cl::Hidden,
                      cl::desc("With --lsp, end when this process does")};
  cl::opt<std::string> Dump{
      "dump", cl::cat(Own), cl::Hidden, cl::value_desc("STAGE"),
      cl::desc("Print what a stage of map_reduce hands on to standard error")};

  bool hasOutput() const { return Output.getNumOccurrences(); }
  bool listsChanges() const { return Diff || !Fixes.empty(); }
  bool writes() const { return !DryRun && !Check; }
  /// Whether the result is one file's text.
  bool isSingle() const {
    return hasOutput() || (writes() && !InPlace && Mirror.empty() &&
                           !listsChanges() && !Suggest);
  }
  bool hasTree() const {
    return Inputs.size() != 1 || sys::fs::is_directory(Inputs[0]);
  }
};

} // namespace

static Status fail(Status Code, const Twine &Problem) {
  WithColor::error(errs(), "culoom") << Problem << "\n";
  return Code;
}

/// Where a compiler's command starts among \p Words, or their end.
static size_t findCompiler(ArrayRef<std::string> Words) {
  size_t First = 1;
  for (; First < Words.size() && Words[First].starts_with("-"); ++First) {
    const cl::Option *Known =
        cl::getRegisteredOptions().lookup(StringRef(Words[First]).ltrim('-'));
    if (Words[First] == "--")
      return Words.size();
    First += Known && Known->getValueExpectedFlag() == cl::ValueRequired;
  }
  // Under culoom_rewrite, the C++ compiler may have any name.
  if (any_of(Words,
             [](StringRef Word) { return Word.starts_with(NvccDefinition); }))
    return std::min(First, Words.size());
  // Other launchers, such as ccache, may come before the compiler.
  for (const std::string &Word :
       Words.drop_front(std::min(First, Words.size()))) {
    if (Word == "--" || Word == "-o" || sys::fs::is_directory(Word) ||
        kindOfFile(Word) != FileKind::Other)
      break;
    if (isNvcc(Word) || isCxxCompiler(Word))
      return First;
  }
  return Words.size();
}

static std::string misuseOf(const CommandLine &Given, bool Launches) {
  const int Destinations = Given.hasOutput() + Given.InPlace +
                           !Given.Mirror.empty() + Given.listsChanges();
  if (Launches)
    return Destinations || !Given.writes() || Given.Suggest || Given.Embed ||
                   Given.Restore || Given.Serve || !Given.Build.empty() ||
                   !Given.Dump.empty() || !Given.ExtraFlags.empty()
               ? "only --explain, --header-filter and --Werror go before nvcc"
               : "";
  if (Given.Serve)
    return "";
  if (!Given.Dump.empty() && !stageNamed(Given.Dump))
    return "--dump: no stage is named '" + Given.Dump + "'";
  if (Given.Inputs.empty() && Given.Build.empty())
    return "no input file; see --help";
  if (Given.Restore && (Given.Suggest || Given.Embed))
    return "--restore goes with neither --suggest nor --embed-runtime";
  if (Destinations > 1)
    return "choose one of -o, -i, --output-dir, and --diff or --export-fixes";
  if (Given.Check && Destinations && !Given.listsChanges())
    return "--check writes no file";
  if (Given.isSingle() && Given.hasTree())
    return "one output holds one file's result: for more, use -i, "
           "--output-dir, "
           "--diff or --check. Compiler flags go after --";
  return "";
}

/// Writes the files as \p Given asks, and drops those that can't be written.
static Error deliver(const CommandLine &Given, const Tree &Result,
                     Finished &Good) {
  if (Given.Diff) {
    Expected<std::string> Patch = makePatch(Good, Result.Root);
    if (Error Failed = Patch ? writeFile("-", *Patch) : Patch.takeError())
      return Failed;
  }
  if (!Given.Fixes.empty()) {
    Expected<std::string> Yaml = makeFixes(Good);
    return Yaml ? writeFile(Given.Fixes, *Yaml) : Yaml.takeError();
  }
  if (!Given.writes())
    return Error::success();
  if (!Given.Mirror.empty())
    return writeMirror(Result, Good, realPath(Given.Mirror));
  Error Failures = Error::success();
  std::erase_if(Good, [&](const auto &Each) {
    const auto &[Path, Text] = Each;
    std::string Target = shownPath(Path);
    if (Given.isSingle() && Path == realPath(Given.Inputs[0]))
      Target = Given.Output;
    else if (!Given.InPlace || !Text->differs())
      return false;
    Error Failed = writeFile(Target, Text->text(),
                             realPath(Target) == Path
                                 ? std::optional<StringRef>(Text->base())
                                 : std::nullopt);
    const bool IsLost = bool(Failed);
    Failures = joinErrors(std::move(Failures), std::move(Failed));
    return IsLost;
  });
  return Failures;
}

static void showProgress(Reporter &Report, size_t Done, size_t Total,
                         const Outcome &Latest) {
  const bool IsShown = errs().is_displayed() && Total > 1;
  errs() << (IsShown ? "\r\033[K" : "");
  Report.report(Latest.General);
  for (const auto &[Path, File] : Latest.Files)
    Report.report(File.Findings);
  if (IsShown && Done < Total)
    errs() << "[" << Done << "/" << Total << "] "
           << sys::path::filename(Latest.Main);
}

static Status runOnTree(const CommandLine &Given, Project &Flags,
                        const FileFilter &Headers, Reporter &Report) {
  TreeOptions Options;
  Options.Inputs.assign(Given.Inputs.begin(), Given.Inputs.end());
  Options.Build = Given.Build;
  Options.Skipped = Given.Mirror.empty() ? "" : realPath(Given.Mirror);
  Options.Headers = Given.isSingle() ? nullptr : Headers;
  Options.Suggests = Given.Suggest;
  Options.Restores = Given.Restore;
  Options.SuggestsInHeaders = Given.HeaderFilter.getNumOccurrences();
  // A tree's summary counts the files that would change.
  Options.Formats = !Given.DryRun || Given.Check || Given.listsChanges() ||
                    Given.Inputs.size() != 1 ||
                    sys::fs::is_directory(Given.Inputs[0]);
  Options.Dump = stageNamed(Given.Dump);
  // The dumps of two files must not interleave.
  Options.Pool.Threads = Options.Dump ? 1 : Given.Threads.getValue();
  Options.Pool.OnDone = std::bind_front(showProgress, std::ref(Report));
  Expected<Tree> Result = rewriteTree(Flags, Options);
  if (!Result)
    return fail(WrongCall, toString(Result.takeError()));

  Finished Good;
  for (auto &[Path, File] : Result->Files) {
    if (Error Failed = Given.Embed ? embedRuntime(File.Text) : Error::success())
      File.Findings.push_back(makeFinding(std::move(Failed)));
    if (!Report.report(File.Findings))
      continue;
    Good[Path] = &File.Text;
    if (Given.Check && File.Text.differs())
      errs() << shownPath(Path) << ": would change\n";
  }
  // The error may be in the file through which a header is parsed.
  if (Given.isSingle() && Good.size() < Result->Files.size())
    return BadFile;
  Status Worst = Success;
  handleAllErrors(deliver(Given, *Result, Good),
                  [&](const ErrorInfoBase &Each) {
                    Worst = fail(BadFile, Each.message());
                  });

  const size_t Total = Result->Files.size(), Bad = Total - Good.size(),
               Changed = count_if(Good, [](const auto &Each) {
                 return Each.second->differs();
               });
  if (Given.hasTree())
    errs() << "culoom: " << Total << (Total == 1 ? " file: " : " files: ")
           << Changed
           << (Given.writes() && (Given.InPlace || !Given.Mirror.empty())
                   ? " changed, "
                   : " to change, ")
           << Good.size() - Changed << " unchanged, " << Bad
           << " with errors\n";
  return Bad || (Given.Check && Changed) ? BadFile : Worst;
}

int main(int Count, const char **Arguments) {
  const InitLLVM Process(Count, Arguments);
  // A file that passes the size limit is then a failed write, and no crash.
  std::signal(SIGXFSZ, SIG_IGN);
  setBugReportMsg(
      "culoom crashed. Please report this, with the source file.\n");
  CommandLine Given;
  const std::vector<std::string> Words(Arguments, Arguments + Count);
  const size_t Compiler = findCompiler(Words);
  const size_t Own =
      std::min<size_t>(Compiler, find(Words, "--") - Words.begin());
  cl::HideUnrelatedOptions(Given.Own);
  cl::SetVersionPrinter(
      [](raw_ostream &Out) { Out << "culoom " CULOOM_VERSION "\n"; });
  if (!cl::ParseCommandLineOptions(
          int(Own), Arguments,
          "rewrites annotated CUDA source into plain CUDA for nvcc.\n\n"
          "In a build, run it as `culoom [ccache] nvcc|c++ ARG...`.\n"
          "Flags after -- are in nvcc's or Clang's spelling.\n"
          "The exit status is 1 if a file had an error, and 2 for a wrong "
          "call.\n",
          &errs()))
    return WrongCall;
  if (Given.PrintInclude) {
    outs() << runtimeIncludeDirectory() << "\n";
    return Success;
  }
  if (const std::string Misuse = misuseOf(Given, Compiler < Words.size());
      !Misuse.empty())
    return fail(WrongCall, Misuse);
  const Regex Pattern(Given.HeaderFilter);
  if (std::string Problem;
      !Given.HeaderFilter.empty() && !Pattern.isValid(Problem))
    return fail(WrongCall, "--header-filter: " + Problem);
  const FileFilter Headers = [&](StringRef Path) {
    return Pattern.match(Path);
  };

  Reporter Report;
  Report.Explains = Given.Explain;
  Report.WarningsAreErrors = Given.Werror;
  if (Compiler < Words.size())
    return launch(ArrayRef(Words).drop_front(Compiler), Headers, Report);

  std::vector<std::string> Extra = Given.ExtraFlags;
  const bool HasDashes = Own < Words.size();
  append_range(Extra, drop_begin(Words, Own + HasDashes));
  Expected<std::vector<Argument>> ExtraArguments = readArguments(Extra);
  if (!ExtraArguments)
    return fail(WrongCall, toString(ExtraArguments.takeError()));
  if (Given.Serve)
    return serve(*ExtraArguments, Given.Build, CULOOM_VERSION, Given.Client);
  Project Flags(std::move(*ExtraArguments), /*Searches=*/!HasDashes);
  return runOnTree(Given, Flags, Headers, Report);
}
