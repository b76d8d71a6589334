//===- main.cpp - The culoom command --------------------------------------===//

#include "culoom/Driver/Flags.h"
#include "culoom/Driver/Rewrite.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/InitLLVM.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/PrettyStackTrace.h"
#include "llvm/Support/WithColor.h"

using namespace llvm;
using namespace culoom;

namespace {

enum Status { Success, BadFile, WrongCall };

struct CommandLine {
  cl::OptionCategory Own{"Options"};
  cl::list<std::string> Files{cl::Positional, cl::cat(Own),
                              cl::desc("FILE [-- COMPILER-FLAG...]")};
  cl::opt<std::string> Output{
      "o", cl::cat(Own), cl::value_desc("FILE"), cl::init("-"),
      cl::desc("Write to FILE, not to standard output")};
  cl::opt<bool> DryRun{"dry-run", cl::cat(Own),
                       cl::desc("Only print diagnostics (also -n)")};
  cl::alias ShortDryRun{"n", cl::aliasopt(DryRun), cl::desc("As --dry-run")};
  cl::opt<bool> Explain{"explain", cl::cat(Own),
                        cl::desc("Print a remark for each decision")};
  cl::opt<bool> PrintInclude{
      "print-include-dir", cl::cat(Own),
      cl::desc("Print the directory that holds <culoom/runtime.cuh>")};
};

} // namespace

static Status fail(Status Code, const Twine &Problem) {
  WithColor::error(errs(), "culoom") << Problem << "\n";
  return Code;
}

/// Replaces the file whole or not at all. A link is followed, and what isn't a
/// plain file, such as a pipe, is written in place.
static Error write(StringRef Path, StringRef Text) {
  SmallString<256> Target;
  if (Path == "-" || sys::fs::real_path(Path, Target))
    Target = Path;
  sys::fs::file_status Old;
  const bool Exists = Path != "-" && !sys::fs::status(Target, Old);
  if (Path == "-" || (Exists && !sys::fs::is_regular_file(Old))) {
    std::error_code Code;
    raw_fd_ostream Out(Path, Code);
    if (!Code) {
      (Out << Text).flush();
      Code = Out.error();
      Out.clear_error();
    }
    return Code ? createFileError(Path, Code) : Error::success();
  }
  if (Error Failed = writeToOutput(Target, [&](raw_ostream &Out) {
        (Out << Text).flush();
        auto &File = static_cast<raw_fd_ostream &>(Out);
        const std::error_code Code = File.error();
        File.clear_error();
        return errorCodeToError(Code);
      }))
    return Failed;
  return errorCodeToError(
      Exists ? sys::fs::setPermissions(Target, Old.permissions())
             : std::error_code());
}

static Status rewrite(StringRef Path, const CommandLine &Given,
                      const RewriteOptions &Options) {
  const auto Source = MemoryBuffer::getFile(Path);
  if (!Source)
    return fail(BadFile, Path + ": " + Source.getError().message());
  const std::optional<std::string> Result =
      rewriteFile(Path, (*Source)->getBuffer(), Options);
  if (!Result)
    return BadFile;
  if (Error Failed =
          Given.DryRun ? Error::success() : write(Given.Output, *Result))
    return fail(BadFile, toString(std::move(Failed)));
  return Success;
}

int main(int Count, const char **Arguments) {
  const InitLLVM Process(Count, Arguments);
  setBugReportMsg(
      "culoom crashed. Please report this, with the source file.\n");
  const char **End = Arguments + Count;
  const char **Dashes = std::find(Arguments, End, StringRef("--"));

  CommandLine Given;
  cl::HideUnrelatedOptions(Given.Own);
  cl::SetVersionPrinter(
      [](raw_ostream &Out) { Out << "culoom " CULOOM_VERSION "\n"; });
  if (!cl::ParseCommandLineOptions(
          int(Dashes - Arguments), Arguments,
          "rewrites annotated CUDA source into plain CUDA for nvcc.\n\n"
          "Flags after -- are in nvcc's or Clang's spelling. The exit status "
          "is "
          "1 if a file\nhad an error, and 2 for a wrong call.\n",
          &errs()))
    return WrongCall;
  if (Given.PrintInclude) {
    outs() << runtimeIncludeDirectory() << "\n";
    return Success;
  }
  if (Given.Files.empty())
    return fail(WrongCall, "no input file; see --help");
  if (Given.Files.size() > 1 && !Given.DryRun)
    return fail(WrongCall, "one output holds one file's result; compiler flags "
                           "go after --");

  auto Flags =
      translateFlags(std::vector<std::string>(std::min(Dashes + 1, End), End));
  if (!Flags)
    return fail(WrongCall, toString(Flags.takeError()));
  auto Command = clangCommand(*Flags);
  if (!Command)
    return fail(BadFile, toString(Command.takeError()));
  Status Worst = Success;
  for (const std::string &Path : Given.Files)
    Worst = std::max(Worst, rewrite(Path, Given, {*Command, Given.Explain}));
  return Worst;
}
