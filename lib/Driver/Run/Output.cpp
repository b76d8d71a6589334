//===- Output.cpp - The forms that a result takes -------------------------===//

#include "culoom/Driver/Output.h"
#include "culoom/Basic/Text.h"
#include "culoom/Driver/Files.h"
#include "clang/Tooling/DiagnosticsYaml.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FileUtilities.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/Path.h"
#include <filesystem>

using namespace llvm;
using namespace culoom;
using namespace culoom::driver;
namespace fs = sys::fs;
namespace tooling = clang::tooling;

/// The header with those that it includes by quotes in it, each once.
static Expected<std::string> flatten(const std::string &Path,
                                     std::set<std::string> &Pasted) {
  Expected<std::string> Text = readFile(Path);
  if (!Text)
    return Text.takeError();
  Revision Flat(*Text);
  std::vector<Change> Changes;
  // What is pasted under an #if, other than the include guard, may be needed
  // again after it.
  std::vector<std::set<std::string>> Outside;
  for (const SourceLine &Line : sourceLines(Flat.base())) {
    if (Line.Keyword.starts_with("if")) {
      Outside.push_back(Pasted);
    } else if (Line.Keyword == "endif" && Outside.size() > 1) {
      Pasted = std::move(Outside.back());
      Outside.pop_back();
    }
    if (Line.Keyword != "include" || !Line.Rest.starts_with("\""))
      continue;
    const std::string Other =
        realPath(Line.Rest.trim('"'), sys::path::parent_path(Path));
    Changes.push_back({Line.Begin, Line.End - Line.Begin, ""});
    if (Pasted.insert(Other).second)
      if (Error Failed = flatten(Other, Pasted).moveInto(Changes.back().Text))
        return Failed;
  }
  Flat.apply(Changes);
  return StringRef(Flat.text()).rtrim().str();
}

// Headers that two pastes share are in both, since one paste may be stripped
// later. Their include guards settle that.
Error culoom::driver::embedRuntime(Revision &Text) {
  const StringRef File = Text.text();
  // The headers pasted so far in each #if that is open.
  std::vector<std::set<StringRef>> Scopes(1);
  std::vector<Change> Changes;
  for (const SourceLine &Line : sourceLines(File)) {
    if (Line.Keyword.starts_with("if"))
      Scopes.emplace_back();
    else if (Line.Keyword.starts_with("el"))
      Scopes.back().clear();
    else if (Line.Keyword == "endif" && Scopes.size() > 1)
      Scopes.pop_back();
    if (Line.Keyword != "include" || !Line.Rest.starts_with("<culoom/"))
      continue;
    std::set<std::string> Pasted;
    Expected<std::string> Header = flatten(
        realPath(Line.Rest.trim("<>"), runtimeIncludeDirectory()), Pasted);
    if (!Header)
      return Header.takeError();
    const bool IsThere =
        any_of(Scopes,
               [&](const auto &Each) { return Each.contains(Line.Rest); }) ||
        File.take_front(Line.Begin)
            .contains(StringRef(*Header).split('\n').first);
    Scopes.back().insert(Line.Rest);
    Changes.push_back({Line.Begin,
                       unsigned(Line.Rest.end() - File.begin() - Line.Begin),
                       IsThere ? "" : withLineEndsOf(File, *Header)});
  }
  Text.apply(Changes);
  return Error::success();
}

static std::string relativeTo(StringRef Directory, StringRef Path) {
  return std::filesystem::path(Path.str()).lexically_relative(Directory.str());
}

Expected<std::string> culoom::driver::makePatch(const Finished &Files,
                                                StringRef Root) {
  const std::string Here = realPath(".");
  SmallString<128> New;
  if (const std::error_code Code = fs::createTemporaryFile("culoom", "cu", New))
    return errorCodeToError(Code);
  const FileRemover Remove(New);
  std::string Patch;
  for (const auto &[Path, Text] : Files) {
    if (!Text->differs())
      continue;
    if (Error Failed = writeFile(New, Text->text()))
      return Failed;
    // The tab ends a name that has spaces.
    const std::string Name =
        relativeTo(isWithin(Root, Here) ? Here : Root, Path) +
        (StringRef(Path).contains(' ') ? "\t" : "");
    Expected<std::string> Hunks =
        outputOf({"diff", "--text", "--unified", "--label=a/" + Name,
                  "--label=b/" + Name, Path, New.str().str()},
                 /*Worst=*/1);
    if (!Hunks)
      return Hunks.takeError();
    Patch += *Hunks;
  }
  return Patch;
}

Expected<std::string> culoom::driver::makeFixes(const Finished &Files) {
  tooling::TranslationUnitDiagnostics All;
  for (const auto &[Path, Text] : Files) {
    tooling::Diagnostic Fix("culoom", tooling::Diagnostic::Warning,
                            realPath("."));
    Fix.Message.Message = "culoom changes this file";
    Fix.Message.FilePath = Path;
    Fix.Message.FileOffset = 0;
    for (const Change &Each : Text->minimal()) {
      if (!json::isUTF8(Each.Text))
        return createStringError(
            shownPath(Path) + ": YAML can't hold text that is not UTF-8; use "
                              "-i or --diff");
      cantFail(Fix.Message.Fix[Path].add(
          tooling::Replacement(Path, Each.Offset, Each.Length, Each.Text)));
    }
    if (Text->differs())
      All.Diagnostics.push_back(std::move(Fix));
  }
  std::string Yaml;
  raw_string_ostream Stream(Yaml);
  yaml::Output Out(Stream);
  Out << All;
  return Yaml;
}

Error culoom::driver::writeMirror(const Tree &Source, const Finished &Files,
                                  const std::string &Directory) {
  if (isWithin(Source.Root, Directory) &&
      (Source.Root == Directory || any_of(Source.Files, [&](const auto &Each) {
         return Source.Files.contains(Directory + "/" +
                                      relativeTo(Source.Root, Each.first));
       })))
    return createStringError(
        "the copy would overwrite the sources; -i does that");
  const auto CopyOf = [&](StringRef Path) {
    std::string Copy = Directory + "/" + relativeTo(Source.Root, Path);
    // The write says why, if this fails.
    std::ignore = fs::create_directories(sys::path::parent_path(Copy));
    // A link might lead to the source, which must not be written.
    if (fs::is_symlink_file(Copy))
      std::ignore = fs::remove(Copy);
    return Copy;
  };
  std::set<std::string> Paths = Source.Others;
  for (const auto &[Path, Text] : Files)
    Paths.insert(Path);
  Error Failures = Error::success();
  const auto Note = [&](Error Failed) {
    Failures = joinErrors(std::move(Failures), std::move(Failed));
  };
  for (const std::string &Path : Paths) {
    const ErrorOr<fs::perms> Mode = fs::getPermissions(Path);
    if (!Mode || !isWithin(Path, Source.Root) ||
        (Source.Files.contains(Path) && !Files.contains(Path)))
      continue;
    Expected<std::string> Text =
        Files.contains(Path) && Files.at(Path)->differs()
            ? Files.at(Path)->text()
            : readFile(Path);
    const std::string Copy = CopyOf(Path);
    Note(Text ? writeFile(Copy, *Text) : Text.takeError());
    std::ignore = fs::setPermissions(Copy, *Mode);
  }
  for (const std::string &Link : Source.Links) {
    const std::string Target = realPath(Link);
    if (const std::error_code Code = fs::create_link(
            isWithin(Target, Source.Root)
                ? relativeTo(sys::path::parent_path(Link), Target)
                : Target,
            CopyOf(Link)))
      Note(createFileError(Link, Code));
  }
  return Failures;
}
