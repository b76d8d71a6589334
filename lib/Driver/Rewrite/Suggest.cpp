//===- Suggest.cpp - Where a directive would pay --------------------------===//
//
// Generate and test: nothing here knows what a pass accepts. Each candidate's
// directive is written into the text, the text is parsed, and the passes run on
// that directive alone. It is kept if the passes predict a gain and give no
// warning. Regions don't nest, so the loops within a rejected loop wait for the
// next parse.
//
//===----------------------------------------------------------------------===//

#include "culoom/Driver/Suggest.h"
#include "culoom/Basic/Text.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/Attr.h"
#include "clang/AST/DynamicRecursiveASTVisitor.h"
#include "clang/AST/StmtCXX.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace clang;
using namespace culoom;
using namespace culoom::driver;

namespace {

struct Candidate {
  Suggestion Made;
  std::vector<Candidate> Inner = {};

  const std::string &path() const { return Made.Remark.At.Path; }
  unsigned offset() const { return Made.Remark.Fixes[0].Offset; }
};

} // namespace

/// The change that puts a directive before the code at \p Offset. It goes above
/// other pragmas, which need the loop right after them.
static Change directiveBefore(StringRef Text, unsigned Offset,
                              Directive::Kind Name) {
  const std::string Line = ("#pragma culoom " + nameOf(Name) + "\n").str();
  size_t Start = lineStart(Text, Offset);
  const StringRef Before = Text.slice(Start, Offset);
  // A declaration's range leaves out `extern "C"` and some attributes.
  if (Name == Directive::MapReduce
          ? !Before.trim().empty()
          : Before.find_first_of(";{}/") != StringRef::npos)
    return {Offset, 0,
            withLineEndsOf(
                Text,
                "\n" + Line + Before.take_while(isHorizontalWhitespace).str())};
  while (Name == Directive::MapReduce && Start > lineStart(Text, 0)) {
    size_t Above = lineStart(Text, Start - 1);
    while (Text.take_front(Above).rtrim("\r\n").ends_with("\\"))
      Above = lineStart(Text, Above - 1);
    StringRef Other = Text.slice(Above, Start).ltrim();
    if (!Other.consume_front("#") || !Other.ltrim().starts_with("pragma"))
      break;
    Start = Above;
  }
  return {unsigned(Start), 0, withLineEndsOf(Text, Line)};
}

namespace {

class Collector : public DynamicRecursiveASTVisitor {
public:
  Collector(Unit &Parsed, const FileFilter &Wanted)
      : Parsed(Parsed), Wanted(Wanted) {}

  bool TraverseDecl(Decl *D) override {
    if (!D ||
        Parsed.context().getSourceManager().isInSystemHeader(D->getLocation()))
      return true;
    // After --embed-runtime, the runtime is part of the user's file.
    if (const auto *Namespace = dyn_cast<NamespaceDecl>(D);
        Namespace && Namespace->getName() == "culoom")
      return true;
    const auto *Own = dyn_cast<FunctionDecl>(D);
    if (!Own || !Own->doesThisDeclarationHaveABody())
      return DynamicRecursiveASTVisitor::TraverseDecl(D);
    const llvm::SaveAndRestore Scope(Function, Own);
    if (Own->hasAttr<CUDAGlobalAttr>())
      add(Directive::Coalesce, {Own->getOuterLocStart(), Own->getEndLoc()},
          Own->getDescribedTemplate());
    return DynamicRecursiveASTVisitor::TraverseDecl(D);
  }

  bool VisitDeclStmt(DeclStmt *Declares) override {
    if (Function && (*Declares->decl_begin())->hasAttr<CUDASharedAttr>())
      add(Directive::Warp, Declares->getSourceRange());
    return true;
  }

  bool TraverseStmt(Stmt *S) override {
    Candidate *Loop = nullptr;
    if (isa_and_nonnull<ForStmt, CXXForRangeStmt>(S) && Function &&
        !Function->hasAttr<CUDADeviceAttr>() &&
        !Function->hasAttr<CUDAGlobalAttr>()) {
      if (followsDirective(Parsed.place(S->getBeginLoc())))
        return true;
      Loop = add(Directive::MapReduce, S->getSourceRange());
    }
    const llvm::SaveAndRestore Scope(Level, Loop ? &Loop->Inner : Level);
    return DynamicRecursiveASTVisitor::TraverseStmt(S);
  }

  std::vector<Candidate> Found;

private:
  Candidate *add(Directive::Kind Name, SourceRange Range,
                 const Decl *Head = nullptr) {
    const SourceManager &Sources = Parsed.context().getSourceManager();
    SourceLocation Begin = Head ? Head->getBeginLoc() : Range.getBegin();
    // `__shared__` and `__global__` are macros.
    if (Name != Directive::MapReduce)
      Begin = Sources.getExpansionLoc(Begin);
    const Place At = Parsed.place(Begin);
    if (Begin.isMacroID() || !At.Text || !Wanted(At.Path))
      return nullptr;
    Candidate Made{{{Severity::Remark, At, ""},
                    Name,
                    Parsed.place(Range.getEnd()).Offset,
                    Parsed.place(Function->getBeginLoc()).Offset,
                    Parsed.place(Function->getEndLoc()).Offset}};
    Made.Made.Remark.Fixes = {directiveBefore(*At.Text, At.Offset, Name)};
    if (Name == Directive::MapReduce ? overlapsRegion(Made.Made)
                                     : followsDirective(At))
      return nullptr;
    return &Level->emplace_back(std::move(Made));
  }

  /// Whether the code at \p At has a directive already, even a wrong one.
  bool followsDirective(const Place &At) const {
    return llvm::any_of(Parsed.Directives, [&](const Located &Old) {
      return Old.File->Path == At.Path && Old.At.End <= At.Offset &&
             !StringRef(*At.Text).slice(Old.At.End, At.Offset).contains(';');
    });
  }

  /// Whether a loop has a region in it or around it.
  bool overlapsRegion(const Suggestion &New) const {
    return llvm::any_of(Parsed.Directives, [&](const Located &Old) {
      return Old.Parsed->Name == Directive::MapReduce &&
             Old.File->Path == New.Remark.At.Path && Old.At.Begin <= New.End &&
             New.Remark.At.Offset <= Old.At.RegionEnd;
    });
  }

  Unit &Parsed;
  const FileFilter &Wanted;
  const FunctionDecl *Function = nullptr;
  std::vector<Candidate> *Level = &Found;
};

} // namespace

static void annotate(Drafts &Files, const Suggestion &Each) {
  const Place &At = Each.Remark.At;
  Files.try_emplace(At.Path, At.Name, At.Path, *At.Text)
      .first->second.prepare(Each.Remark.Fixes);
}

/// The gain that the passes predict for \p Own, if they have no complaint.
static std::optional<Finding> gainOf(Unit &Trial, const Candidate &Own) {
  const auto IsOwn = [&](const Located &Each) {
    return Each.File->Path == Own.path() && Each.At.Begin == Own.offset();
  };
  const auto Added = llvm::find_if(Trial.Directives, IsOwn);
  if (Added == Trial.Directives.end())
    return std::nullopt;
  // The user's own directives in a kernel change what another can do there.
  const auto Matters = [&](const Located &Each) {
    return IsOwn(Each) ||
           (Each.Owner == Added->Owner &&
            Own.Made.Name != Directive::MapReduce && !Each.IsSuggested);
  };
  const Outcome Tried = rewrite(
      Trial, {[&](StringRef Path) { return Path == Own.path(); }, Matters,
              /*WarnsOfOthers=*/false, /*Formats=*/false, /*Validates=*/false,
              /*Dump=*/std::nullopt, /*Estimates=*/true});
  std::optional<Finding> Gain;
  for (const Finding &Each : Tried.Files.at(Own.path()).Findings) {
    if (Each.Level >= Severity::Warning)
      return std::nullopt;
    if ((Each.Id == Diag::Gain || Each.Id == Diag::Payoff) &&
        Each.At.Offset == Own.offset() && (!Gain || Gain->Saving < Each.Saving))
      Gain = Each;
  }
  return Gain;
}

std::vector<Suggestion>
culoom::driver::suggest(Unit &Parsed, const FileFilter &Wanted,
                        llvm::function_ref<bool()> IsStopped) {
  std::vector<Suggestion> Result;
  if (!Parsed.isParsed())
    return Result;
  Collector Search(Parsed, Wanted);
  Search.TraverseDecl(Parsed.context().getTranslationUnitDecl());
  const auto MustStop = [&] { return IsStopped && IsStopped(); };
  for (std::vector<Candidate> Level = std::move(Search.Found), Next;
       !Level.empty() && !MustStop(); Level = std::exchange(Next, {})) {
    // A header that is included twice gives each candidate twice.
    std::set<std::pair<std::string, unsigned>> Seen;
    llvm::erase_if(Level, [&](const Candidate &Each) {
      return !Seen.emplace(Each.path(), Each.offset()).second;
    });
    Drafts Files = Parsed.Files;
    for (const Candidate &Each : Level)
      annotate(Files, Each.Made);
    Unit Trial(Parsed.Compile, std::move(Files));
    for (Candidate &Each : Level) {
      const std::optional<Finding> Gain =
          MustStop() ? std::nullopt : gainOf(Trial, Each);
      if (!Gain) {
        llvm::append_range(Next, Each.Inner);
        continue;
      }
      Finding &Remark = Each.Made.Remark;
      Remark.Text = Message{
          Diag::Suggestion,
          {},
          {nameOf(Each.Made.Name).str(),
           Gain->Text}}.text();
      Remark.Saving = Gain->Saving;
      Result.push_back(std::move(Each.Made));
    }
  }
  return Result;
}

/// Drops the suggestion that \p Problem is most likely about: the one at its
/// place, or else those in its function, or else all in its file. Returns
/// whether any was dropped.
static bool dropCause(std::vector<Suggestion> &Suggestions,
                      const Finding &Problem, StringRef Path) {
  const auto Drop = [&](auto IsCause) {
    return std::erase_if(Suggestions, [&](const Suggestion &Each) {
             return Each.Remark.At.Path == Problem.At.Path &&
                    IsCause(Each, Problem.At.Offset);
           }) > 0;
  };
  return Drop([](const Suggestion &Each, unsigned At) {
           return Each.Remark.Fixes[0].Offset == At;
         }) ||
         Drop([](const Suggestion &Each, unsigned At) {
           return Each.FunctionBegin <= At && At <= Each.FunctionEnd;
         }) ||
         std::erase_if(Suggestions, [&](const Suggestion &Each) {
           return Each.Remark.At.Path == Path;
         }) > 0;
}

/// Numbers the loops by what they save. A kernel's gain is in other units.
static void rank(std::vector<Suggestion> &Suggestions) {
  std::vector<Finding *> Loops;
  for (Suggestion &Each : Suggestions)
    if (Each.Name == Directive::MapReduce)
      Loops.push_back(&Each.Remark);
  std::ranges::sort(Loops, {}, [](const Finding *Each) {
    return std::pair(-Each->Saving, Each);
  });
  for (const auto [Number, Each] : llvm::enumerate(Loops))
    if (Loops.size() > 1)
      Each->Text += " (rank " + std::to_string(Number + 1) + " of " +
                    std::to_string(Loops.size()) + ")";
}

void culoom::driver::confirm(std::vector<Suggestion> &Suggestions,
                             ArrayRef<Reader> Readers, const Results &Before,
                             const Workers &Pool) {
  const auto PlaceOf = [](const Suggestion &Each) {
    return std::tie(Each.Remark.At.Path, Each.Remark.At.Offset);
  };
  std::ranges::sort(Suggestions, {}, PlaceOf);
  Suggestions.erase(std::ranges::unique(Suggestions, {}, PlaceOf).begin(),
                    Suggestions.end());
  std::set<Finding::Key> Known;
  for (const auto &[Path, File] : Before)
    for (const Finding &Each : File.Findings)
      Known.insert(Each.key());

  // The files whose suggestions are yet to pass.
  std::set<std::string> Unconfirmed;
  for (const Suggestion &Each : Suggestions)
    Unconfirmed.insert(Each.Remark.At.Path);
  while (!Unconfirmed.empty()) {
    std::vector<const Reader *> Affected;
    for (const Reader &Each : Readers)
      if (llvm::any_of(Each.Read, [&](const auto &Path) {
            return Unconfirmed.contains(Path);
          }))
        Affected.push_back(&Each);
    const Results After = agree(
        Pool.run(Affected.size(),
                 [&](size_t Index) {
                   Drafts Files = Affected[Index]->Files;
                   for (const Suggestion &Each : Suggestions)
                     if (Affected[Index]->Read.contains(Each.Remark.At.Path))
                       annotate(Files, Each);
                   Unit Trial(Affected[Index]->Compile, std::move(Files));
                   return rewrite(Trial,
                                  {[&](StringRef Path) {
                                     return Unconfirmed.contains(Path.str());
                                   },
                                   nullptr, /*WarnsOfOthers=*/false,
                                   /*Formats=*/false});
                 }),
        /*IsForAllUnits=*/false);
    Unconfirmed.clear();
    // One problem a file, since the others may follow from it.
    for (const auto &[Path, File] : After) {
      const auto New = llvm::find_if(File.Findings, [&](const Finding &Each) {
        return Each.Level >= Severity::Warning && !Known.contains(Each.key());
      });
      if (New != File.Findings.end() && dropCause(Suggestions, *New, Path))
        Unconfirmed.insert(Path);
    }
    std::erase_if(Unconfirmed, [&](const std::string &Path) {
      return llvm::none_of(Suggestions, [&](const Suggestion &Each) {
        return Each.Remark.At.Path == Path;
      });
    });
  }
  rank(Suggestions);
}
