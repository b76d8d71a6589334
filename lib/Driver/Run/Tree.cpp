//===- Tree.cpp - A run over files and directories ------------------------===//
//
// A header is rewritten as the files that include it see it. So the units to
// parse are the inputs that may reach a directive, then the database's other
// files that include one of the same annotated headers, and last the headers
// that nothing includes.
//
//===----------------------------------------------------------------------===//

#include "culoom/Driver/Tree.h"
#include "culoom/Basic/FileKind.h"
#include "culoom/Driver/Files.h"
#include "culoom/Driver/HostCommand.h"
#include "llvm/Support/FileSystem.h"

using namespace llvm;
using namespace culoom;
using namespace culoom::driver;
namespace fs = sys::fs;

namespace {

struct Input {
  std::string Name;
  /// Whether the command line names the file itself, and not just its
  /// directory.
  bool IsExplicit;
};

class Run {
public:
  Run(Project &Flags, const TreeOptions &Options)
      : Flags(Flags), Options(Options) {}

  Error gather();
  void plan();
  void parse();
  void restore();

  Tree Result;

private:
  void walk(const std::string &Directory);
  void addInput(const std::string &Name, bool IsExplicit);
  void addSource(const std::string &Path, const Input &Source);
  void addHeader(const std::string &Path, const Input &Header);
  void addUnit(const Command &Compile, bool IsInput);
  void addIncluders(const std::string &Path);
  void includeNeighbours(const std::string &Path, const ReachedFiles &Files);
  void include(StringRef Directory) {
    Result.Root = Result.Root.empty() ? Directory.str()
                                      : commonDirectory(Result.Root, Directory);
  }
  void addForSuggestions(Command Compile, bool IsInput);
  bool suggestsIn(StringRef Path) const {
    return Options.Suggests && Selected.contains(Path.str()) &&
           (Options.SuggestsInHeaders || Inputs.contains(Path.str()) ||
            (Options.Inputs.empty() && isWithin(Path, Result.Root)));
  }

  Project &Flags;
  const TreeOptions &Options;
  /// All by real path.
  std::map<std::string, Input> Inputs;
  std::multimap<std::string, Command> Units;
  std::set<std::string> Selected, IncludedByCuda, IncludedByHost, Neighbours;
  /// The C++ files that are parsed only for suggestions.
  std::set<std::string> NotYetCuda;
};

} // namespace

void Run::addInput(const std::string &Name, bool IsExplicit) {
  const std::string Path = realPath(Name);
  Inputs.try_emplace(Path, Input{Name, false}).first->second.IsExplicit |=
      IsExplicit;
}

void Run::walk(const std::string &Directory) {
  std::error_code Code;
  for (fs::directory_iterator Entry(Directory, Code, /*follow_symlinks=*/false),
       End;
       !Code && Entry != End; Entry.increment(Code)) {
    const std::string &Name = Entry->path();
    if (fs::is_symlink_file(Name))
      Result.Links.insert(Name);
    else if (fs::is_regular_file(Name))
      Result.Others.insert(Name);
    if (sys::path::filename(Name).starts_with("."))
      continue;
    if (fs::is_regular_file(Name) && kindOfFile(Name) != FileKind::Other)
      addInput(Name, false);
    else if (!fs::is_symlink_file(Name) && fs::is_directory(Name) &&
             Name != Options.Skipped && !fs::exists(Name + "/CMakeCache.txt") &&
             sys::path::filename(Name) != "CMakeFiles")
      walk(Name);
  }
  if (Code)
    Result.Files[Directory].Findings.push_back(
        makeFinding(createFileError(shownPath(Directory), Code)));
}

Error Run::gather() {
  std::vector<std::string> Listed;
  if (!Options.Build.empty())
    if (Error Failed = Flags.use(Options.Build).moveInto(Listed))
      return Failed;
  for (const std::string &Name : Options.Inputs) {
    const std::string Path = realPath(Name);
    const bool IsDirectory = fs::is_directory(Path);
    IsDirectory ? walk(Path) : addInput(Name, true);
    include(IsDirectory ? Path : sys::path::parent_path(Path));
  }
  if (Options.Inputs.empty())
    for (const std::string &Path : Listed) {
      // culoom::managed_heap adds this file, which is none of the project's.
      if (Path.ends_with("/culoom/managed_heap.cpp"))
        continue;
      include(sys::path::parent_path(Path));
      if (fs::exists(Path))
        addInput(Path, false);
      else if (kindOfFile(Path) == FileKind::Cuda)
        Result.Files[Path].Findings.push_back(
            makeFinding(Diag::MissingSource, {}, {shownPath(Path)}));
    }
  return Error::success();
}

/// A copy of the tree needs the files that a source names from where it stands.
void Run::includeNeighbours(const std::string &Path,
                            const ReachedFiles &Files) {
  if (!Neighbours.insert(Path).second)
    return;
  include(sys::path::parent_path(Path));
  for (const ReachedFile::Edge &Each : Files.at(Path).Edges)
    if (Each.From->Hash && Each.From->IsQuoted && Each.IsRelative &&
        !Each.From->Name.starts_with("/"))
      includeNeighbours(Each.Path, Files);
}

void Run::addUnit(const Command &Compile, bool IsInput) {
  const std::string Own = Compile.path();
  for (const auto &[Path, Known] : make_range(Units.equal_range(Own)))
    if (Known == Compile)
      return;
  const ReachedFiles Files = Flags.Scans.reach(Compile);
  for (const auto &[Path, File] : Files) {
    if (Path != Own)
      (Compile.IsCuda ? IncludedByCuda : IncludedByHost).insert(Path);
    if (!IsInput)
      continue;
    Result.Others.insert(Path);
    if (Compile.IsCuda && Options.Headers && Options.Headers(Path))
      Selected.insert(Path);
  }
  if (IsInput)
    includeNeighbours(Own, Files);
  if (!Compile.IsCuda) {
    if (auto Idle = Flags.Scans.idleDirectives(Compile); !Idle.empty())
      append_range(Result.Files[Own].Findings, Idle);
  } else if (Options.Suggests || Scanner::needsParse(Compile, Files)) {
    Units.emplace(Own, Compile);
  }
}

void Run::addSource(const std::string &Path, const Input &Source) {
  Command Compile = Flags.guess(Source.Name, !Options.Build.empty());
  if (!Source.IsExplicit && kindOfFile(Path) == FileKind::Host &&
      !Flags.namesLanguage())
    Compile.IsCuda = false;
  Compile.IsLibrary = Options.Headers && kindOfFile(Path) == FileKind::Header;
  if (!Compile.IsCuda)
    Selected.erase(Path);
  addUnit(Compile, true);
}

/// Reads a database's C++ file as culoom_rewrite would build it. CMake's _deps
/// holds other people's projects.
void Run::addForSuggestions(Command Compile, bool IsInput) {
  const std::string Path = Compile.path();
  if (!Options.Suggests || Compile.IsCuda || !isCxxSource(Path) ||
      (Options.Inputs.empty() && StringRef(Path).contains("/_deps/")))
    return;
  NotYetCuda.insert(Path);
  Compile.IsCuda = true;
  addUnit(Compile, IsInput);
}

void Run::addIncluders(const std::string &Path) {
  for (const Command &Each : Flags.includersOf(Path)) {
    if (Each.IsCuda)
      addUnit(Each, false);
    else
      IncludedByHost.insert(Path);
    addForSuggestions(Each, false);
  }
}

void Run::addHeader(const std::string &Path, const Input &Header) {
  if (!Flags.Scans.scan(Path).IsAnnotated &&
      !(Options.Suggests && (Header.IsExplicit || Path.ends_with(".cuh"))))
    return;
  addIncluders(Path);
  if (!IncludedByCuda.contains(Path) &&
      (Header.IsExplicit || !IncludedByHost.contains(Path)))
    addSource(Path, Header);
}

void Run::plan() {
  std::vector<std::string> Unlisted, Headers;
  for (const auto &[Path, Each] : Inputs) {
    const bool IsHeader = kindOfFile(Path) == FileKind::Header;
    if (IsHeader && !Each.IsExplicit && !Options.Headers(Path))
      continue;
    Expected<std::string> Text = readFile(Each.Name);
    Expected<std::vector<Command>> Listed =
        Text ? Flags.commandsOf(Path) : Text.takeError();
    if (!Listed) {
      Result.Files[Path].Findings.push_back(makeFinding(Listed.takeError()));
      continue;
    }
    Flags.Scans.substitute(Path, *Text);
    Result.Files[Path].Text = Revision(std::move(*Text));
    Selected.insert(Path);
    for (const Command &Compile : *Listed) {
      addUnit(Compile, true);
      addForSuggestions(Compile, true);
    }
    if (Listed->empty())
      (IsHeader ? Headers : Unlisted).push_back(Path);
  }

  // A source that another includes is no unit of its own.
  std::set<std::string> Parts = IncludedByCuda;
  for (const std::string &Path : Unlisted)
    if (kindOfFile(Path) == FileKind::Cuda && Unlisted.size() > 1)
      for (const auto &[Part, File] :
           Flags.Scans.reach(Flags.guess(Path, !Options.Build.empty())))
        if (Part != Path)
          Parts.insert(Part);
  for (const std::string &Path : Unlisted)
    if (!Parts.contains(Path))
      addSource(Path, Inputs[Path]);
  for (const std::string &Path : Headers)
    addHeader(Path, Inputs[Path]);
  for (const std::string &Path : Selected)
    if (IncludedByCuda.contains(Path) &&
        (Flags.Scans.scan(Path).IsAnnotated || suggestsIn(Path)))
      addIncluders(Path);
}

void Run::parse() {
  std::vector<Reader> Readers;
  for (const auto &[Path, Compile] : Units) {
    Readers.push_back({Compile, {}, {}});
    // Reuse the text that was read: the input may be a pipe.
    if (Selected.contains(Path) && Inputs.contains(Path))
      Readers.back().Files.try_emplace(Path, shownPath(Inputs[Path].Name), Path,
                                       Result.Files[Path].Text.base());
  }
  std::vector<std::vector<Suggestion>> Found(Readers.size());
  const FileFilter IsSelected = [&](StringRef Path) {
    return Selected.contains(Path.str());
  };
  Results Rewritten = agree(
      Options.Pool.run(Readers.size(),
                       [&](size_t Index) {
                         Reader &Own = Readers[Index];
                         Unit Parsed(Own.Compile, Own.Files);
                         Own.Read = Parsed.Read;
                         if (Options.Suggests)
                           Found[Index] = suggest(Parsed, [&](StringRef Path) {
                             return suggestsIn(Path);
                           });
                         return rewrite(Parsed,
                                        {IsSelected, nullptr,
                                         !Options.Headers &&
                                             IsSelected(Own.Compile.path()),
                                         Options.Formats && !Options.Suggests,
                                         /*Validates=*/true, Options.Dump});
                       }),
      /*IsForAllUnits=*/true);

  std::vector<Suggestion> Suggestions;
  for (const std::vector<Suggestion> &Each : Found)
    append_range(Suggestions, Each);
  // What the trials find is not for the user, so they show no progress.
  Workers Quiet = Options.Pool;
  Quiet.OnDone = nullptr;
  confirm(Suggestions, Readers, Rewritten, Quiet);
  const auto InCxx = find_if(Suggestions, [&](const Suggestion &Each) {
    return NotYetCuda.contains(Each.Remark.At.Path) ||
           IncludedByHost.contains(Each.Remark.At.Path);
  });
  if (InCxx != Suggestions.end())
    InCxx->Remark.Notes.push_back(makeFinding(Diag::SuggestedInCxx, {}));
  for (auto &[Path, File] : Rewritten) {
    FileResult &Own = Result.Files[Path];
    append_range(Own.Findings, File.Findings);
    if (!File.Text.base().empty())
      Own.Text =
          Options.Suggests ? Revision(File.Text.base()) : std::move(File.Text);
  }
  // From the last, so that the offsets of the others still hold.
  for (const Suggestion &Each : reverse(Suggestions)) {
    Revision &Text = Result.Files[Each.Remark.At.Path].Text;
    if (Text.base() != *Each.Remark.At.Text)
      Text = Revision(*Each.Remark.At.Text);
    Text.apply(Each.Remark.Fixes);
  }
  for (const Suggestion &Each : Suggestions)
    Result.Files[Each.Remark.At.Path].Findings.push_back(Each.Remark);
  for (const auto &[Path, File] : Result.Files)
    if (!File.Text.base().empty())
      include(sys::path::parent_path(Path));
}

/// Needs no parse, so it works on code that no longer compiles.
void Run::restore() {
  for (const std::string &Path : Selected) {
    Expected<std::string> Text =
        Inputs.contains(Path) ? Result.Files[Path].Text.base() : readFile(Path);
    if (!Text) {
      Result.Files[Path].Findings.push_back(makeFinding(Text.takeError()));
      continue;
    }
    const Draft File(shownPath(Path), Path, std::move(*Text));
    if (!Inputs.contains(Path) && !File.Prepared.differs() && !File.Problem)
      continue;
    Result.Files[Path].Text = File.Prepared;
    if (File.Problem)
      Result.Files[Path].Findings.push_back(*File.Problem);
    include(sys::path::parent_path(Path));
  }
}

Expected<Tree> culoom::driver::rewriteTree(Project &Flags,
                                           const TreeOptions &Options) {
  Run Work(Flags, Options);
  if (Error Failed = Work.gather())
    return Failed;
  Work.plan();
  Options.Restores ? Work.restore() : Work.parse();
  return std::move(Work.Result);
}
