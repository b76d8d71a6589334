//===- Review.cpp - All that the editor may ask of a text -----------------===//
//
// Every hover and action is worked out once for each text, so that a request is
// only a look-up.
//
//===----------------------------------------------------------------------===//

#include "Review.h"
#include "culoom/Basic/FileKind.h"
#include "culoom/Basic/Text.h"
#include "culoom/Driver/Files.h"
#include "culoom/Driver/Suggest.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;
using namespace culoom;
using namespace culoom::driver;

static constexpr StringRef QuickFix = "quickfix", Refactor = "refactor.rewrite";

Expected<Command> culoom::driver::commandFor(const std::string &Path,
                                             Project &Flags) {
  Expected<std::vector<Command>> Listed = Flags.commandsOf(Path);
  if (!Listed)
    return Listed.takeError();
  if (Listed->empty())
    *Listed = Flags.includersOf(Path);
  if (const auto Cuda = find_if(*Listed, std::mem_fn(&Command::IsCuda));
      Cuda != Listed->end())
    return *Cuda;
  if (!Listed->empty())
    return Listed->front();
  Command Guess = Flags.guess(Path, /*Borrows=*/true);
  Guess.IsCuda = kindOfFile(Path) != FileKind::Host || Flags.namesLanguage();
  Guess.IsLibrary = kindOfFile(Path) == FileKind::Header;
  return Guess;
}

static Offer onLinesOf(StringRef Text, unsigned Begin, unsigned End,
                       std::string Title, StringRef Kind = "",
                       std::vector<Change> Edits = {}) {
  return {unsigned(lineStart(Text, Begin)),
          unsigned(std::min(Text.find_first_of("\r\n", End), Text.size())),
          std::move(Title), Kind, std::move(Edits)};
}

/// The edits of \p File alone, which leave the file's generated text as it is.
static std::vector<Change> editsBesideGenerated(const Draft &File) {
  std::vector<Change> Edits = File.Rewritten.changes();
  for (Change &Each : Edits) {
    const unsigned Begin = File.Prepared.origin(Each.Offset);
    if (Each.Length)
      Each.Length = File.Prepared.origin(Each.end() - 1) + 1 - Begin;
    Each.Offset = Begin;
  }
  return Edits;
}

static std::string explanationOf(const Proposal &Made) {
  SetVector<std::string, std::vector<std::string>, std::set<std::string>> Lines;
  for (const Finding &Each : Made.Findings) {
    if (Each.Level != Severity::Remark || Each.At.Path != Made.File.Path)
      continue;
    const size_t Line =
        StringRef(*Each.At.Text).take_front(Each.At.Offset).count('\n');
    Lines.insert("line " + std::to_string(Line + 1) + ": " + Each.Text);
  }
  return join(Lines, "\n");
}

static bool isGenerated(const Located &Each) {
  return is_contained(Each.File->Generated, Each.At.Begin);
}

/// The changes that make the file's generated text that of the directives in
/// markers and those that \p Adds. Nothing, if any of that text would be lost.
static std::optional<std::vector<Change>>
regenerate(Unit &Parsed, const Draft &File,
           function_ref<bool(const Located &)> Adds) {
  const Results All =
      agree(rewrite(Parsed, {[&](StringRef Path) { return Path == File.Path; },
                             [&](const Located &Each) {
                               return isGenerated(Each) || Adds(Each);
                             }}),
            /*IsForAllUnits=*/false);
  const FileResult &Own = All.at(File.Path);
  // A marker may also hold a launch, which follows its kernel's directive.
  const auto IsKept = [&](unsigned Offset) {
    return !StringRef(File.Prepared.base())
                .substr(Offset)
                .split('\n')
                .first.contains("culoom") ||
           any_of(Own.Directives, [&](const Span &Each) {
             return Each.Begin == Offset && !Each.IsUnused;
           });
  };
  if (anyOf(Own.Findings, Severity::Error) || !all_of(File.Generated, IsKept))
    return std::nullopt;
  return Own.Text.minimal();
}

/// \p IsValid says that the validator has passed the file's generated code.
static void offerDirective(Unit &Parsed, const Located &Own, bool IsValid,
                           Review &Result) {
  const Draft &File = *Own.File;
  const StringRef Text = File.Prepared.base();
  // The directives of a kernel are rewritten together.
  const auto GoesAlong = [&](const Located &Each) {
    return Each.At == Own.At ||
           (Each.Owner == Own.Owner && !isGenerated(Each) &&
            Own.Parsed->Name != Directive::MapReduce);
  };
  const Outcome Alone = rewrite(
      Parsed, {[&](StringRef Path) { return Path == File.Path; }, GoesAlong,
               /*WarnsOfOthers=*/false, /*Formats=*/true, /*Validates=*/false});
  const Proposal &Made = Alone.Files.at(File.Path);
  if (std::string Hover = explanationOf(Made); !Hover.empty())
    Result.Hovers.push_back(
        onLinesOf(Text, Own.At.Begin, Own.At.End, std::move(Hover)));
  if (!IsValid || isGenerated(Own) || !Made.File.Rewritten.differs() ||
      anyOf(Made.Findings, Severity::Error))
    return;

  // The new code may share an #include or a name with code that was generated
  // before. Then only regenerating both gives the text that the command would.
  const bool SharesText =
      any_of(Parsed.Directives,
             [&](const Located &Each) {
               return Each.File == &File && isGenerated(Each) &&
                      Each.Parsed->TopLevel == Own.Parsed->TopLevel;
             }) ||
      any_of(Made.NewNames.keys(), [&](StringRef Name) {
        return Text.contains(("struct " + Name).str());
      });
  std::optional<std::vector<Change>> Edits = editsBesideGenerated(Made.File);
  if (SharesText)
    Edits = regenerate(Parsed, File, GoesAlong);
  if (Edits)
    Result.Actions.push_back(
        onLinesOf(Text, Own.At.Begin,
                  Own.Parsed->Name == Directive::MapReduce ? Own.At.RegionEnd
                                                           : Own.At.End,
                  "Rewrite this directive", Refactor, std::move(*Edits)));
}

/// Where the generated text starts that \p Offset is in or next to.
static size_t markerAround(StringRef Text, size_t Offset) {
  size_t Last = StringRef::npos;
  for (size_t At = Text.find("// culoom-");
       At != StringRef::npos && (At <= Offset || Last == StringRef::npos);
       At = Text.find("// culoom-", At + 1))
    if (!Text.substr(At).starts_with("// culoom-end"))
      Last = At;
  return Last == StringRef::npos ? Offset : Last;
}

static std::string titleOfFix(const Finding &From) {
  const StringRef New = StringRef(From.Fixes[0].Text).trim();
  return From.Fixes.size() == 1 && From.Fixes[0].Length && !New.empty()
             ? ("Change to '" + New + "'").str()
         : From.Fixes.size() == 1 && !New.empty() ? ("Add '" + New + "'").str()
                                                  : "Fix: " + From.Text;
}

Review culoom::driver::review(const std::string &Path, const Command &Compile,
                              const std::map<std::string, std::string> &Buffers,
                              function_ref<void(const Review &)> OnEarly,
                              function_ref<bool()> IsStopped) {
  Review Result;
  const std::string &Text = Buffers.at(Path);
  if (!Compile.IsCuda) {
    Scanner Scans;
    Scans.substitute(Path, Text);
    Result.Findings = Scans.idleDirectives(Compile);
    std::erase_if(Result.Findings,
                  [&](const Finding &Each) { return Each.At.Path != Path; });
    return Result;
  }
  Reader Own{Compile, {}, {}};
  for (const auto &[Name, Buffer] : Buffers)
    Own.Files.try_emplace(Name, Name, Name, Buffer);
  Unit Parsed(Compile, Own.Files);
  Own.Read = Result.Read = Parsed.Read;
  const FileFilter IsThisFile = [&](StringRef Other) { return Other == Path; };
  const Results Whole =
      agree(rewrite(Parsed, {IsThisFile}), /*IsForAllUnits=*/false);

  std::set<Finding::Key> Seen;
  for (const auto &[Name, File] : Whole)
    for (const Finding &Each : File.Findings) {
      // Errors that concern no directive are clangd's to show.
      if (Each.ShownFrom != Detail::None || Each.Id == Diag::ToleratedError ||
          !Seen.insert(Each.key()).second)
        continue;
      Result.Findings.push_back(Each);
      if (!Each.Fixes.empty() && Each.At.Path == Path)
        Result.Actions.push_back(onLinesOf(Text, Each.At.Offset, Each.At.Offset,
                                           titleOfFix(Each), QuickFix,
                                           Each.Fixes));
    }
  const Draft &File = Parsed.Files.at(Path);
  if (!Parsed.Read.contains(Path) || File.Problem)
    return Result;

  const bool IsValid = none_of(Result.Findings, [](const Finding &Each) {
    return Each.Id == Diag::MeaningChanges || Each.Id == Diag::OutputRejected;
  });
  std::vector<Change> Stale;
  if (File.Prepared.differs())
    Stale = regenerate(Parsed, File, [](const Located &) {
              return false;
            }).value_or(Stale);
  const auto OfferForGenerated = [&](unsigned Begin, unsigned End) {
    if (!Stale.empty())
      Result.Actions.push_back(
          onLinesOf(Text, Begin, End, "Regenerate this file's generated code",
                    Refactor, Stale));
    Result.Actions.push_back(onLinesOf(Text, Begin, End,
                                       "Restore this file's directives",
                                       Refactor, File.Prepared.changes()));
  };
  for (const Located &Each : Parsed.Directives) {
    if (Each.File != &File || IsStopped())
      continue;
    offerDirective(Parsed, Each, IsValid, Result);
    if (isGenerated(Each))
      OfferForGenerated(Each.At.Begin, Each.At.RegionEnd);
  }
  for (const Change &Each : File.Prepared.changes())
    OfferForGenerated(Each.Offset, std::max(Each.end(), Each.Offset + 1) - 1);
  std::set<size_t> Markers;
  for (const Change &Each : Stale)
    Markers.insert(markerAround(Text, Each.Offset));
  for (const size_t Each : Markers)
    Result.Findings.push_back(makeFinding(Diag::StaleCode, File.place(Each)));
  OnEarly(Result);

  std::vector<Suggestion> Suggestions = suggest(Parsed, IsThisFile, IsStopped);
  if (!IsStopped())
    confirm(Suggestions, Own, Whole, Workers());
  for (const Suggestion &Each : Suggestions) {
    Result.Findings.push_back(Each.Remark);
    Result.Actions.push_back(
        onLinesOf(Text, Each.Remark.At.Offset, Each.End,
                  ("Add '#pragma culoom " + nameOf(Each.Name) + "'").str(),
                  QuickFix, Each.Remark.Fixes));
  }
  return Result;
}
