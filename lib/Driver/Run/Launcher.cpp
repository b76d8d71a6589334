//===- Launcher.cpp - Rewriting on the way to nvcc ------------------------===//
//
// nvcc compiles copies, which stand in a hidden directory beside its output for
// as long as it runs. A file is copied if it is rewritten, or includes a file
// that is copied. A copy's #include lines name the other copies, and name by
// its full path any file that was found beside the original. So no search path
// changes, and every other file is read where it is.
//
// The directory's name depends only on the command, so that ccache sees the
// same command each time.
//
//===----------------------------------------------------------------------===//

#include "culoom/Driver/Launcher.h"
#include "Run/Lines.h"
#include "Run/LinkOrder.h"
#include "culoom/Basic/FileKind.h"
#include "culoom/Basic/Text.h"
#include "culoom/Driver/Agree.h"
#include "culoom/Driver/Files.h"
#include "culoom/Driver/HostCommand.h"
#include "culoom/Driver/Scan.h"
#include "llvm/ADT/ScopeExit.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Program.h"
#include "llvm/Support/Signals.h"
#include "llvm/Support/xxhash.h"
#include <unistd.h>

using namespace llvm;
using namespace culoom;
using namespace culoom::driver;
namespace fs = sys::fs;
namespace path = sys::path;

/// Becomes the command. Returns only if that fails.
static int execute(std::vector<std::string> Words, Reporter &Report) {
  std::vector<char *> Raw(Words.size() + 1);
  transform(Words, Raw.begin(), [](std::string &Word) { return Word.data(); });
  execvp(Raw[0], Raw.data());
  Report.report(makeFinding(createFileError(Words[0], errnoAsErrorCode())));
  return 1;
}

namespace {

class Launch {
public:
  Launch(ArrayRef<std::string> Words, size_t Nvcc, const FileFilter &Headers,
         Reporter &Report)
      : Words(Words), Nvcc(Nvcc), Headers(Headers), Report(Report) {}

  int run();

private:
  bool prepare(const Command &Compile);
  Error writeCopies(const Command &Compile, const ReachedFiles &Files,
                    Results Rewritten);
  void redirect(const Command &Compile, const ReachedFiles &Files,
                const std::map<std::string, std::string> &Copies);
  std::string valueOf(ArrayRef<StringRef> Names) const {
    const Argument *Found = findOption(Arguments, Names);
    return Found ? Found->Value : "";
  }
  std::vector<std::string> finalWords() const;
  Error mapDependencies() const;
  Error settleLinkOrder() const;
  Expected<int> compileCopies(ArrayRef<std::string> Final) const;

  ArrayRef<std::string> Words;
  size_t Nvcc;
  const FileFilter &Headers;
  Reporter &Report;
  Scanner Scans;
  std::vector<Argument> Arguments;
  bool UsesRuntime = false;

  std::string CopyDirectory;
  /// The name of the file that each copy stands for.
  std::map<std::string, std::string> Originals;
  /// The words of the command that change.
  std::map<std::string, std::string> NewWords;
};

} // namespace

/// The copy of each file that needs one, by the file's real path.
static std::map<std::string, std::string>
nameCopies(const std::string &Main, const ReachedFiles &Files,
           const Results &Rewritten, const std::string &Directory) {
  std::map<std::string, std::string> Copies;
  for (size_t Before = -1;
       std::exchange(Before, Copies.size()) != Copies.size();)
    for (const auto &[Path, File] : Files)
      if (Rewritten.contains(Path) ||
          any_of(File.Edges, [&](const ReachedFile::Edge &Each) {
            return Each.From->Hash && Copies.contains(Each.Path);
          }))
        // nvcc names its outputs after the main file.
        Copies.try_emplace(
            Path,
            Directory + "/" +
                (Path == Main ? path::filename(File.Name).str()
                              : std::to_string(Copies.size()) + ".culoom.h"));
  return Copies;
}

Error Launch::writeCopies(const Command &Compile, const ReachedFiles &Files,
                          Results Rewritten) {
  std::erase_if(Rewritten, [](const auto &Each) {
    return Each.second.Directives.empty() && !Each.second.Text.differs();
  });
  for (const auto &[Path, File] : Rewritten)
    if (!Files.contains(Path))
      return createStringError("can't tell which line includes " +
                               shownPath(Path) +
                               "; name its directory with -I");
  const std::string Main = Compile.path(),
                    Directory =
                        CopyDirectory + "/" + std::to_string(Originals.size());
  const auto Copies = nameCopies(Main, Files, Rewritten, Directory);
  for (const auto &[Path, Copy] : Copies) {
    const ReachedFile &File = Files.at(Path);
    FileResult &Own = Rewritten[Path];
    Expected<std::string> Base = readFile(Path);
    if (!Base)
      return Base.takeError();
    std::vector<Change> Changes = Own.Text.changes();
    const auto IsUnchanged = [&](unsigned Begin, unsigned End) {
      return none_of(Changes, [&](const Change &Each) {
        return Each.Offset < End && Begin < Each.end();
      });
    };
    // nvcc would warn of a directive that needed no rewrite.
    for (const Span &Each : Own.Directives)
      if (const StringRef Written =
              StringRef(*Base).slice(Each.Begin, Each.End);
          (Written.starts_with("#") || Written.starts_with("_Pragma")) &&
          IsUnchanged(Each.Begin, Each.End))
        Changes.push_back({Each.Begin, unsigned(Written.size()), ""});
    for (const auto &[From, Target, Name, IsRelative] : File.Edges) {
      const bool IsCopied = From->Hash && Copies.contains(Target);

      if ((IsCopied || IsRelative) && IsUnchanged(From->Begin, From->End))
        Changes.push_back(
            {From->Begin, From->End - From->Begin,
             IsCopied ? "\"" + path::filename(Copies.at(Target)).str() + "\""
             : StringRef(Name).contains('"') ? "<" + Name + ">"
                                             : "\"" + Name + "\""});
    }
    Revision Text(std::move(*Base));
    if ((Own.Text.differs() && Own.Text.base() != Text.base()) ||
        !Text.apply(Changes))
      return createStringError(shownPath(Path) + " changed while it was read");

    Originals[Copy] = Path == Main ? Compile.File : File.Name;
    std::ignore = fs::create_directories(Directory);
    sys::RemoveFileOnSignal(Copy);
    if (Error Failed = writeFile(
            Copy, withLineDirectives(Text, Originals[Copy], Own.Directives)))
      return Failed;
  }
  redirect(Compile, Files, Copies);
  return Error::success();
}

void Launch::redirect(const Command &Compile, const ReachedFiles &Files,
                      const std::map<std::string, std::string> &Copies) {
  if (const auto Main = Copies.find(Compile.path()); Main != Copies.end())
    NewWords[Compile.File] = Main->second;
  for (const auto &[Path, Copy] : Copies) {
    const std::string &Forced = Files.at(Path).ForcedAs;
    for (const Argument &Each : Arguments) {
      const std::string &Old = Each.Words.back();
      if (!Forced.empty() && StringRef(Old).contains(Forced) &&
          (Each.Name == "include" || Each.Name == "Xcompiler" ||
           Each.Is == Argument::Unknown)) {
        std::string &New = NewWords.try_emplace(Old, Old).first->second;
        if (const size_t At = New.rfind(Forced); At != std::string::npos)
          New.replace(At, Forced.size(), Copy);
      }
    }
  }
}

bool Launch::prepare(const Command &Compile) {
  if (!Compile.IsCuda)
    return Report.report(Scans.idleDirectives(Compile));
  const ReachedFiles Files = Scans.reach(Compile);
  const bool NeedsParse = Scanner::needsParse(Compile, Files);
  UsesRuntime |= NeedsParse || any_of(Files, [](const auto &Each) {
                   return Each.second.Contents->UsesRuntime;
                 });
  // A run that only lists dependencies needs no rewrite: the copies would
  // include the same files.
  if (!NeedsParse || findOption(Arguments, {"M", "MM", "generate-dependencies",
                                            "generate-nonsystem-dependencies"}))
    return true;

  const std::string Main = Compile.path();
  Results Rewritten;
  {
    Unit Parsed(Compile, {});
    const auto IsWanted = [&](StringRef Path) {
      return Path == Main || Headers(Path);
    };
    Rewritten = agree(rewrite(Parsed, {.Files = IsWanted, .AreCopies = true}),
                      /*IsForAllUnits=*/false);
  }
  bool IsGood = true;
  for (auto &[Path, File] : Rewritten) {
    // nvcc is about to compile the code that Clang rejected, and has the last
    // word.
    std::erase_if(File.Findings, [](const Finding &Each) {
      return Each.Id == Diag::ToleratedError;
    });
    IsGood &= Report.report(File.Findings);
  }
  if (Error Failed = IsGood ? writeCopies(Compile, Files, std::move(Rewritten))
                            : Error::success())
    return Report.report(makeFinding(std::move(Failed)));
  return IsGood;
}

std::vector<std::string> Launch::finalWords() const {
  std::vector<std::string> Result = Words;
  // A word that changes may be in an options file.
  if (!all_of(make_first_range(NewWords), [&](const std::string &Old) {
        return is_contained(Words, Old);
      })) {
    Result.resize(Nvcc + 1);
    for (const Argument &Each : Arguments)
      append_range(Result, Each.Words);
  }
  for (std::string &Word : Result)
    if (const auto New = NewWords.find(Word); New != NewWords.end())
      Word = New->second;
  if (UsesRuntime)
    Result.push_back("-I" + runtimeIncludeDirectory());
  return Result;
}

/// \p Rules with the originals in place of their copies. ccache may have made
/// the paths relative, so they are known by their ends.
static std::string
withOriginals(std::string Rules, StringRef Parent,
              const std::map<std::string, std::string> &Originals) {
  for (const auto &[Copy, Original] : Originals) {
    const auto Escaped = [](StringRef Name) {
      return replaceAll(Name, " ", "\\ ");
    };
    const std::string Tail =
        Escaped(StringRef(Copy).drop_front(Parent.size() + 1));
    for (size_t At = 0; (At = Rules.find(Tail, At)) != std::string::npos;) {
      size_t Begin = At;
      while (Begin > 0 && (!isSpace(Rules[Begin - 1]) ||
                           (Begin > 1 && Rules[Begin - 1] == ' ' &&
                            Rules[Begin - 2] == '\\')))
        --Begin;
      Rules.replace(Begin, At + Tail.size() - Begin, Escaped(Original));
      At = Begin + Escaped(Original).size();
    }
  }
  return Rules;
}

Error Launch::mapDependencies() const {
  // Without -MF, the file is named after the output, or else the input.
  std::vector<std::string> Names = {valueOf({"MF", "dependency-output"})};
  SmallVector<StringRef> Stems;
  const std::string Output = valueOf({"o", "output-file"});
  for (const auto &[Old, New] : NewWords)
    Stems.push_back(path::filename(Old));
  Stems.emplace_back(Output);
  for (const StringRef Stem : Stems) {
    SmallString<128> Name(Stem);
    path::replace_extension(Name, "d");
    Names.push_back(Name.str().str());
  }
  const std::string Directory = valueOf({"odir", "output-directory"});
  for (const std::string &Name : Names)
    for (const std::string &Path : {Name, absolutePath(Name, Directory)}) {
      if (!fs::is_regular_file(Path))
        continue;
      Expected<std::string> Rules = readFile(Path);
      if (Error Failed =
              Rules ? writeFile(Path,
                                withOriginals(*Rules,
                                              path::parent_path(CopyDirectory),
                                              Originals))
                    : Rules.takeError())
        return Failed;
    }
  return Error::success();
}

Error Launch::settleLinkOrder() const {
  if (!findOption(Arguments, {"c", "compile", "dc", "dw", "device-w"}))
    return Error::success();
  for (const Argument &Input : Arguments) {
    if (Input.Is != Argument::Positional || !NewWords.contains(Input.Value))
      continue;
    std::string Path = valueOf({"o", "output-file"});
    if (Path.empty())
      Path = absolutePath(path::stem(Input.Value) + ".o",
                          valueOf({"odir", "output-directory"}));
    if (!fs::is_regular_file(Path))
      continue;
    Expected<std::string> Object = readFile(Path);
    if (!Object)
      return Object.takeError();
    Expected<std::string> Changed = preferRewrittenFunctions(*Object);
    if (Error Failed = Changed ? writeFile(Path, *Changed)
                               : createFileError(Path, Changed.takeError()))
      return Failed;
  }
  return Error::success();
}

Expected<int> Launch::compileCopies(ArrayRef<std::string> Final) const {
  const ErrorOr<std::string> Program = sys::findProgramByName(Final[0]);
  if (!Program)
    return createFileError(Final[0], Program.getError());
  // nvcc's count of errors names its input, whatever #line says.
  const std::string Log = CopyDirectory + "/errors";
  sys::RemoveFileOnSignal(Log);
  std::string Why;
  const int Status = sys::ExecuteAndWait(
      *Program, std::vector<StringRef>(Final.begin(), Final.end()),
      std::nullopt, {std::nullopt, std::nullopt, StringRef(Log)}, 0, 0, &Why);
  std::string Errors = expectedToOptional(readFile(Log)).value_or("");
  for (const auto &[Copy, Original] : Originals)
    Errors = replaceAll(Errors, Copy, Original);
  errs() << Errors;
  if (Status < 0)
    return createStringError(Final[0] + ": " + Why);
  // A failed compilation may leave a dependency file too.
  if (Error Failed = mapDependencies())
    return Failed;
  if (Error Failed = Status == 0 ? settleLinkOrder() : Error::success())
    return Failed;
  return Status;
}

int Launch::run() {
  // If the command can't be read, nvcc says why.
  Arguments = expectedToOptional(readArguments(Words.drop_front(Nvcc + 1)))
                  .value_or(std::vector<Argument>());
  std::string Output = absolutePath(valueOf({"o", "output-file"}),
                                    valueOf({"odir", "output-directory"}));
  if (fs::exists(Output) && !fs::is_regular_file(Output))
    Output = absolutePath("a.out");
  CopyDirectory = (path::parent_path(Output) + "/.culoom-" +
                   utohexstr(xxh3_64bits(join(Words, " ")), /*LowerCase=*/true))
                      .str();
  const scope_exit Clean([&] {
    if (!Originals.empty() && !findOption(Arguments, {"keep", "save-temps"}))
      std::ignore = fs::remove_directories(CopyDirectory);
  });

  bool IsGood = true;
  for (const Argument &Input : Arguments) {
    if (Input.Is != Argument::Positional || !fs::is_regular_file(Input.Value))
      continue;
    const FileKind Kind = kindOfFile(Input.Value);
    Command Compile{absolutePath("."), Input.Value, Kind == FileKind::Cuda};
    Compile.Compiler = Words[Nvcc];
    Compile.add(Arguments, OtherFlags::HostCompiler);
    if (Compile.IsCuda || Kind == FileKind::Host)
      IsGood &= prepare(Compile);
  }
  if (!IsGood)
    return 1;

  const std::vector<std::string> Final = finalWords();
  if (Originals.empty())
    return execute(Final, Report);
  Expected<int> Status = compileCopies(Final);
  if (!Status)
    Report.report(makeFinding(Status.takeError()));
  return Status ? *Status : 1;
}

/// The scan follows every #include line, so the C++ compiler has the last word.
/// A source whose headers keep their directives under `#ifdef __CUDACC__` is
/// meant to stay C++.
static bool reachesDirective(const NvccCommand &Translated) {
  const std::optional<std::vector<Argument>> Arguments =
      expectedToOptional(readArguments(Translated.arguments()));
  if (!Arguments || !fs::is_regular_file(Translated.Source))
    return false;
  Command Compile{absolutePath("."), Translated.Source};
  Compile.add(*Arguments, OtherFlags::HostCompiler);
  // Or the scan would run Clang's preprocessor for an #include of a macro.
  Compile.IsCuda = false;
  Scanner Scans;
  const ReachedFiles Files = Scans.reach(Compile);
  const bool IsAnnotated = Scanner::needsParse(Compile, Files);
  if (!IsAnnotated && none_of(make_second_range(Files), [](const auto &File) {
        return any_of(File.Contents->Inclusions,
                      [](const Inclusion &Each) { return Each.Name.empty(); });
      }))
    return false;
  // It fails where only nvcc finds a header, such as the runtime.
  const std::optional<std::string> Text =
      expectedToOptional(outputOf(Translated.Preprocess));
  if (!Text)
    return IsAnnotated;
  Scans.substitute("", *Text);
  return Scans.scan("").IsAnnotated;
}

int culoom::driver::launch(ArrayRef<std::string> Words,
                           const FileFilter &Headers, Reporter &Report) {
  const auto IsCompiler = [](StringRef Word) {
    return isNvcc(Word) || isCxxCompiler(Word);
  };
  const size_t Compiler = find_if(Words, IsCompiler) - Words.begin();
  if (Compiler < Words.size() && isNvcc(Words[Compiler]))
    return Launch(Words, Compiler, Headers, Report).run();
  if (const std::optional<NvccCommand> Translated = translateForNvcc(Words))
    return reachesDirective(*Translated)
               ? Launch(Translated->Words, Translated->Compiler, Headers,
                        Report)
                     .run()
               : execute(Words, Report);
  // Under CMake, what remains is a precompiled header. Any other command may
  // compile and link at once, and is warned of the directives that it misses.
  return any_of(Words,
                [](StringRef Word) { return Word.starts_with(NvccDefinition); })
             ? execute(Words, Report)
             : Launch(Words, Compiler, Headers, Report).run();
}
