//===- Unit.cpp - One parse of one file -----------------------------------===//

#include "culoom/Driver/Unit.h"
#include "Parse/Compiler.h"
#include "Parse/HostMacros.h"
#include "Parse/Prelude.h"
#include "Parse/Reliance.h"
#include "Validate/Tracer.h"
#include "culoom/Driver/Files.h"
#include "culoom/Edit/SourceRewriter.h"
#include "culoom/Syntax/Syntax.h"
#include "clang/AST/ASTConsumer.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/Stmt.h"
#include "clang/Frontend/CompilerInstance.h"
#include "clang/Frontend/FrontendAction.h"

using namespace clang;
using namespace culoom;
using namespace culoom::driver;

/// Keeps Clang's errors, each with its notes.
struct Unit::Listener : DiagnosticConsumer {
  explicit Listener(Unit &Owner) : Owner(Owner) {}

  void HandleDiagnostic(DiagnosticsEngine::Level Level,
                        const Diagnostic &Info) override {
    const bool IsNote = Level == DiagnosticsEngine::Note;
    if (!IsNote)
      IsOpen = Level >= DiagnosticsEngine::Error;
    if (!IsOpen)
      return;
    SmallString<128> Text;
    Info.FormatDiagnostic(Text);
    const SourceLocation Loc = Info.getLocation();
    Finding Made{IsNote ? Severity::Note : Severity::Error, Owner.place(Loc),
                 Text.str().str()};
    if (IsNote) {
      Findings.back().Notes.push_back(std::move(Made));
    } else {
      Findings.push_back(std::move(Made));
      Trails.emplace_back();
      IsFatal |= Level == DiagnosticsEngine::Fatal || Loc.isInvalid();
    }
    // Other notes point at what the broken code uses, not at what uses it.
    if (Loc.isValid() &&
        (!IsNote || Text.starts_with("in ") || Text.starts_with("while ") ||
         Text.starts_with("called by ")))
      Trails.back().push_back(Loc);
  }

  Unit &Owner;
  std::vector<Finding> Findings;
  std::vector<ErrorTrail> Trails;
  std::set<size_t> Blocking;
  bool IsOpen = false, IsFatal = false;
};

namespace {

class ParseAction : public ASTFrontendAction {
public:
  /// Saves the preamble in \p Saved, unless that is null.
  explicit ParseAction(std::shared_ptr<const Preamble> *Saved) : Saved(Saved) {}

private:
  struct Consumer : ASTConsumer {
    explicit Consumer(ParseAction &Owner) : Owner(Owner) {}

    bool HandleTopLevelDecl(DeclGroupRef Group) override {
      if (Owner.Saved && Group.isSingleDecl() &&
          endsPreamble(*Group.getSingleDecl()))
        *Owner.Saved = savePreamble(Owner.getCompilerInstance());
      return true;
    }

    void HandleTagDeclDefinition(TagDecl *Defined) override {
      allowInSharedMemory(*Defined);
    }

    // The runtime's templates are what instantiates generated kernels.
    bool shouldSkipFunctionBody(Decl *D) override {
      return D->getASTContext().getSourceManager().isInSystemHeader(
                 D->getLocation()) &&
             !isThirdPartyFunction(*D) && !isRuntime(*D);
    }

    ParseAction &Owner;
  };

  std::unique_ptr<ASTConsumer> CreateASTConsumer(CompilerInstance &,
                                                 StringRef) override {
    return std::make_unique<Consumer>(*this);
  }

  std::shared_ptr<const Preamble> *Saved;
};

} // namespace

Unit::Unit(Command Compile, Drafts Files)
    : Compile(std::move(Compile)), Files(std::move(Files)),
      Errors(std::make_unique<Listener>(*this)) {
  if (!parse(/*IsInput=*/true))
    return;
  const SourceManager &Sources = Compiler->getSourceManager();
  for (unsigned Index = 0; Index < Sources.local_sloc_entry_size(); ++Index)
    if (const SrcMgr::SLocEntry &Entry = Sources.getLocalSLocEntry(Index);
        Entry.isFile() && !isSystem(Entry.getFile().getFileCharacteristic()))
      if (const auto &File = Entry.getFile().getContentCache().OrigEntry)
        Read.insert(realPath(File->getName(), this->Compile.Directory));

  // Binding keeps quiet after an error, so forget the errors: whether they
  // matter is decided below.
  Compiler->getDiagnostics().Reset(/*soft=*/true);
  bindDirectives(context(), Parsed, Problems);
  for (Directive &Each : Parsed)
    locate(Each);
  if (Errors->Blocking.empty() && !Errors->Findings.empty())
    General.push_back(makeFinding(Diag::ToleratedError, Errors->Findings[0].At,
                                  {Errors->Findings[0].Text}));
}

bool Unit::testsArchitecture() const {
  const SourceManager &Sources = Compiler->getSourceManager();
  for (unsigned Index = 0; Index < Sources.local_sloc_entry_size(); ++Index)
    if (const SrcMgr::SLocEntry &Entry = Sources.getLocalSLocEntry(Index);
        Entry.isFile() && !isSystem(Entry.getFile().getFileCharacteristic()) &&
        Entry.getFile().getContentCache().OrigEntry &&
        Entry.getFile()
            .getContentCache()
            .getBufferDataIfLoaded()
            .value_or("")
            .contains("__CUDA_ARCH__"))
      return true;
  return false;
}

Unit::Unit(const Unit &Input, Drafts Changed)
    : Compile(Input.Compile), Files(std::move(Changed)), Saved(Input.Saved),
      Errors(std::make_unique<Listener>(*this)) {
  Files.insert(Input.Files.begin(), Input.Files.end());
  parse(/*IsInput=*/false);
}

Unit::~Unit() {
  if (Action)
    Action->EndSourceFile();
}

/// Returns whether there is an AST.
bool Unit::parse(bool IsInput) {
  const auto Fail = [&](std::optional<Finding> Why) {
    General = Errors->Findings;
    if (Why)
      General.push_back(std::move(*Why));
    return false;
  };
  if (llvm::Error Failed = makeCompiler(Compile, &Files, *Errors, Saved.get())
                               .moveInto(Compiler))
    return Fail(makeFinding(std::move(Failed)));
  auto Parse = std::make_unique<ParseAction>(IsInput ? &Saved : nullptr);
  if (!Parse->BeginSourceFile(*Compiler, Compiler->getFrontendOpts().Inputs[0]))
    return Fail(
        makeFinding(Diag::FileProblem, {}, {"can't read " + Compile.File}));
  Action = std::move(Parse);
  Preprocessor &PP = Compiler->getPreprocessor();
  showHostMacros(PP, Compile);
  Macros = std::make_unique<MacroRecord>(PP);
  Macros->IsOfDevice = Compile.Architecture != 0;
  if (IsInput)
    addPragmaHandler(PP, Parsed, Problems);
  if (llvm::Error Failed = Action->Execute())
    return Fail(makeFinding(std::move(Failed)));
  return !Errors->IsFatal || Fail(std::nullopt);
}

/// The function that a directive is written in, and not a lambda within it.
static const FunctionDecl *functionOf(const Directive &D) {
  const FunctionDecl *Result = nullptr;
  for (const DeclContext *Scope = D.Sites.empty() ? nullptr
                                                  : D.Sites[0].Function;
       Scope; Scope = Scope->getParent())
    if (const auto *Function = dyn_cast<FunctionDecl>(Scope))
      Result = Function;
  return Result;
}

/// Whether this unit doesn't use the function, and its rewrite depends on the
/// launches or the template arguments in the units that do.
static bool awaitsUses(const Directive &D) {
  if (D.Name == Directive::Einsum) {
    const FunctionTemplateDecl *Template =
        D.Sites[0].Function->getDescribedFunctionTemplate();
    return Template && llvm::none_of(Template->specializations(),
                                     [](const FunctionDecl *Each) {
                                       return Each->isReferenced();
                                     });
  }
  return (D.Name == Directive::Warp || D.Name == Directive::Coalesce) &&
         !D.find(Clause::Block) && !D.Sites.empty() &&
         llvm::none_of(D.Sites, [](const Site &At) {
           return At.Function->isReferenced() ||
                  (At.Function->isExternallyVisible() &&
                   !At.Function->isInlined());
         });
}

void Unit::locate(Directive &D) {
  const SourceManager &Sources = Compiler->getSourceManager();
  const auto [Id, Offset] = Sources.getDecomposedLoc(D.Range.getBegin());
  const Draft *File = draftOf(Id);
  if (!File)
    return;
  const auto EndOf = [&](SourceLocation Loc) {
    return place(Loc.getLocWithOffset(-1)).Offset + 1;
  };
  const FunctionDecl *Function = D.IsAtPointerLaunch ? nullptr : functionOf(D);
  const Change *Author = File->Rewritten.authorOf(Offset);
  Located Result{&D,
                 Id,
                 File,
                 {File->origin(Offset), EndOf(D.Range.getEnd()), 0},
                 Sources.isInSystemHeader(D.Range.getBegin()),
                 Author != nullptr,
                 File->Prepared.authorOf(File->Rewritten.origin(Offset)) !=
                     nullptr,
                 0};
  Result.Owner = Author     ? Author->Owner
                 : Function ? place(Function->getEndLoc()).Offset
                            : Result.At.Begin;
  if (D.StandsFor)
    Result.At.End = Result.At.Begin;
  Result.At.RegionEnd = Result.At.End;
  if (Function && !(D.StandsFor && D.Name == Directive::Coalesce))
    Result.At.RegionEnd =
        std::max(Result.At.End, place(D.Name == Directive::MapReduce
                                          ? D.Sites[0].Body->getEndLoc()
                                          : Function->getEndLoc())
                                    .Offset);

  const bool MayBeUnused = Compile.IsLibrary || Id != Sources.getMainFileID();
  Result.At.IsUnused = MayBeUnused && D.IsValid && awaitsUses(D);
  for (const Message &Each : Problems) {
    const SourceLocation Loc = Sources.getExpansionLoc(Each.Loc);
    if (Loc < D.Range.getBegin() || D.Range.getEnd() < Loc)
      continue;
    if (Each.Id == Diag::NotInstantiated && MayBeUnused)
      Result.At.IsUnused = true;
    else
      Result.Problems.push_back(finding(Each));
  }

  // If Clang dropped the code, binding's complaint about it would only mislead.
  if (const std::vector<size_t> Blocking =
          errorsUnder(D, context(), Errors->Trails);
      !Blocking.empty()) {
    if (D.Outermost)
      Result.Problems.clear();
    for (const size_t Number : Blocking) {
      Result.Problems.push_back(Errors->Findings[Number]);
      Result.Problems.back().Notes.push_back(
          finding({Diag::DependsOnError, D.Loc}));
      Errors->Blocking.insert(Number);
    }
    D.IsValid = Result.At.IsUnused = false;
  }
  Directives.push_back(std::move(Result));
}

ASTContext &Unit::context() const { return Compiler->getASTContext(); }

ArrayRef<Finding> Unit::errors() const { return Errors->Findings; }

ArrayRef<ErrorTrail> Unit::errorTrails() const { return Errors->Trails; }

const Draft *Unit::draftOf(FileID Id) {
  const auto [Entry, IsNew] = ById.try_emplace(Id);
  const SourceManager &Sources = Compiler->getSourceManager();
  if (const OptionalFileEntryRef File = Sources.getFileEntryRefForID(Id);
      File && IsNew) {
    const std::string Path = realPath(File->getName(), Compile.Directory);
    Entry->second = &Files
                         .try_emplace(Path, shownPath(Path), Path,
                                      Sources.getBufferData(Id).str())
                         .first->second;
  }
  return Entry->second;
}

Place Unit::place(SourceLocation Loc) {
  if (Loc.isInvalid())
    return {};
  const SourceManager &Sources = Compiler->getSourceManager();
  const auto [Id, Offset] = Sources.getDecomposedLoc(Sources.getFileLoc(Loc));
  const Draft *File = draftOf(Id);
  return File ? File->place(File->origin(Offset)) : Place();
}

Finding Unit::finding(const Message &From) {
  return makeFinding(From, [this](SourceLocation Loc) { return place(Loc); });
}
