//===- Launches.cpp - Making launches call the launcher -------------------===//
//
//   kernel<<<grid, block>>>(a, b)   becomes   launcher(launch(grid, block), a,
//   b)
//
// That is an expression wherever the launch was, and evaluates each part once.
// A marker keeps the launch as it was written. Where `<<<` is in a macro, the
// macro is redefined around the one use, so nothing is expanded here.
//
//===----------------------------------------------------------------------===//

#include "Emit/Launches.h"
#include "Analysis/Copyable.h"
#include "culoom/Frontend/CallSites.h"
#include "culoom/Syntax/Control.h"
#include "culoom/Syntax/Syntax.h"
#include "clang/AST/Attr.h"
#include "clang/AST/DynamicRecursiveASTVisitor.h"
#include "clang/Lex/Preprocessor.h"
#include "llvm/Support/Regex.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace clang;
using namespace culoom;
using namespace culoom::coalesce;

SourceLocation coalesce::placeAfter(SourceLocation End,
                                    const SourceManager &Sources) {
  const StringRef Rest(Sources.getCharacterData(End));
  const StringRef Line = Rest.take_until([](char C) { return C == '\n'; });
  const StringRef Code = Line.ltrim(" \t\r;");
  if (!Code.empty() && !Code.starts_with("//"))
    return End.getLocWithOffset(Line.starts_with(";"));
  return End.getLocWithOffset(int(std::min(Line.size() + 1, Rest.size())));
}

SourceLocation coalesce::placeAfterInclusion(const FunctionDecl &Kernel,
                                             FileID File) {
  const ASTContext &Context = Kernel.getASTContext();
  const SourceManager &Sources = Context.getSourceManager();
  SourceLocation At = Sources.getExpansionLoc(Kernel.getLocation());
  while (At.isValid() && Sources.getFileID(At) != File)
    At = Sources.getIncludeLoc(Sources.getFileID(At));
  if (At.isInvalid() ||
      llvm::any_of(Context.getTranslationUnitDecl()->decls(),
                   [&](const Decl *Each) {
                     return Sources.getExpansionRange(Each->getSourceRange())
                         .getAsRange()
                         .fullyContains(At);
                   }))
    return {};
  // A comment after the name may go on for several lines.
  const StringRef Rest(Sources.getCharacterData(At));
  const StringRef Line = Rest.split('\n').first;
  const size_t End = Rest.find(
      '\n', Line.contains("/*") && !Line.contains("//") ? Rest.find("*/") : 0);
  return End == StringRef::npos ? SourceLocation()
                                : At.getLocWithOffset(int(End) + 1);
}

static std::string textOf(SourceLocation From, SourceLocation To,
                          const SourceManager &Sources) {
  std::string Text(Sources.getCharacterData(From),
                   Sources.getCharacterData(To));
  std::erase(Text, '\r');
  return Text;
}

void LaunchEditor::finish(const MacroRecord &Macros) {
  Preprocessor &PP = Macros.PP;
  const SourceManager &Sources = PP.getSourceManager();
  for (const auto &[Key, Changes] : InMacros) {
    const auto &[Use, Name] = Key;
    const MacroInfo &Macro = *Macros.usersMacroAt(Name, Use);
    std::string Code = hideMacro(Name) + "#define ";
    SourceLocation From = Macro.getDefinitionLoc();
    for (const auto &[Begin, Change] : Changes)
      Code += textOf(std::exchange(From, Change.first), Begin, Sources) +
              Change.second;
    Code += textOf(From, PP.getLocForEndOfToken(Macro.getDefinitionEndLoc()),
                   Sources);
    const SourceLocation Line =
        Use.getLocWithOffset(1 - int(Sources.getSpellingColumnNumber(Use)));
    File.insert(StringRef(textOf(Line, Use, Sources)).trim().empty() ? Line
                                                                     : Use,
                "generated from the macro that launches below", Code + "\n");
    File.insert(placeAfter(Macros.Expansions.at(Use).End, Sources), "generated",
                restoreMacro(Name));
  }
}

namespace {

using Calls = std::vector<const CUDAKernelCallExpr *>;

/// All launches, by the place of their outermost macro and then of their `<<<`.
struct Finder : DynamicRecursiveASTVisitor {
  explicit Finder(ASTContext &Context) : Sources(Context.getSourceManager()) {
    ShouldVisitTemplateInstantiations = true;
    TraverseDecl(Context.getTranslationUnitDecl());
  }

  bool TraverseDecl(Decl *D) override {
    if (!D || (!isa<TranslationUnitDecl>(D) && isLibrary(*D)))
      return true;
    const llvm::SaveAndRestore Scope(
        IsOnDevice, IsOnDevice || D->hasAttr<CUDAGlobalAttr>() ||
                        (D->hasAttr<CUDADeviceAttr>() &&
                         !D->getAttr<CUDADeviceAttr>()->isImplicit()));
    const llvm::SaveAndRestore Outermost(
        Top, Top || isa<TranslationUnitDecl>(D) ? Top : D);
    return DynamicRecursiveASTVisitor::TraverseDecl(D);
  }
  bool TraverseLambdaExpr(LambdaExpr *Lambda) override {
    if (FunctionTemplateDecl *Generic = Lambda->getDependentCallOperator())
      for (FunctionDecl *Each : Generic->specializations())
        TraverseStmt(Each->getBody());
    return DynamicRecursiveASTVisitor::TraverseLambdaExpr(Lambda);
  }
  bool VisitCUDAKernelCallExpr(CUDAKernelCallExpr *Call) override {
    const SourceLocation Open = Call->getConfig()->getBeginLoc();
    if (!IsOnDevice)
      Found[{Sources.getExpansionLoc(Open), Sources.getSpellingLoc(Open)}]
          .push_back(Call);
    Tops.try_emplace(Sources.getExpansionLoc(Open), Top);
    Called.insert(Call->getCallee()->IgnoreImpCasts());
    if (const auto *Given =
            dyn_cast<SubstNonTypeTemplateParmExpr>(calleeOf(*Call)))
      Called.erase(Given->getReplacement()->IgnoreImpCasts());
    return true;
  }
  bool VisitCallExpr(CallExpr *Call) override {
    const FunctionDecl *Callee = Call->getDirectCallee();
    if (!Callee || !isLibrary(*Callee))
      return true;
    const std::string Name = Callee->getNameAsString();
    if (Name == "through" &&
        Callee->getQualifiedNameAsString() == "culoom::coalesce::through")
      Redirected.push_back(Call->getArg(0)->getType()->getPointeeType());
    if (Name.starts_with("cudaLaunch"))
      llvm::append_range(GivenToCuda, Call->arguments());
    if (Name.starts_with("cuda"))
      for (const Expr *Each : Call->arguments())
        Called.insert(Each->IgnoreParenCasts());
    return true;
  }
  bool VisitDeclRefExpr(DeclRefExpr *Name) override {
    if (Name->getDecl()->hasAttr<CUDAGlobalAttr>() && !Called.contains(Name))
      Addressed.insert(cast<FunctionDecl>(Name->getDecl()));
    return true;
  }

  const SourceManager &Sources;
  std::map<std::pair<SourceLocation, SourceLocation>, Calls> Found;
  bool IsOnDevice = false;
  /// The declaration at file scope that holds each launch.
  std::map<SourceLocation, const Decl *> Tops;
  const Decl *Top = nullptr;
  /// The kernels that are named elsewhere than in a launch or a call of CUDA's.
  llvm::SetVector<const FunctionDecl *> Addressed;
  std::set<const Expr *> Called;
  /// The kernels' types in the launches through pointers that an earlier round
  /// has edited.
  std::vector<QualType> Redirected;
  /// The arguments of `cudaLaunchKernel` and its kin.
  std::vector<const Expr *> GivenToCuda;
};

/// One launch in the text, with all its expansions and instantiations.
class Redirection {
public:
  Redirection(const MacroRecord &Macros, SourceLocation Use,
              SourceLocation Open)
      : PP(Macros.PP), Sources(PP.getSourceManager()), Use(Use), Open(Open) {
    const auto Whole = Macros.Expansions.find(Use);
    Expansion = Whole == Macros.Expansions.end() ? nullptr : &Whole->second;
    for (const std::string &Each : Macros.definedAt(Use)) {
      const MacroInfo *Info = Macros.usersMacroAt(Each, Use);
      if (!Expansion ||
          !llvm::is_contained(llvm::make_second_range(Expansion->Definitions),
                              Info))
        continue;
      Stringizes |= llvm::any_of(
          Info->tokens(), [](const Token &Part) { return Part.is(tok::hash); });
      if (isIn(Open, *Info)) {
        Macro = Info;
        MacroName = Each;
      }
    }
  }

  /// Returns why \p Call can't be redirected, if it can't.
  StringRef read(const CUDAKernelCallExpr &Call, const DeclRefExpr &Callee) {
    const CallExpr &Config = *Call.getConfig();
    if (Config.HasSideEffects(Callee.getDecl()->getASTContext(), false) ||
        changesConfiguration(Call))
      return "its configuration must be evaluated before its arguments";
    if (!Macro && Stringizes)
      return "a macro may turn its text into a string";
    if (Macro && definitions() > 1)
      return "its macro is defined more than once";
    Close = Sources.getSpellingLoc(Config.getRParenLoc());
    End = Sources.getSpellingLoc(Call.getRParenLoc());
    const std::optional<Token> Next =
        Lexer::findNextToken(Close, Sources, PP.getLangOpts());
    Begin = inText(Callee.getBeginLoc());
    Name = inText(Callee.getLocation());
    const SourceLocation Written = Sources.getSpellingLoc(Callee.getLocation());
    if (!isInText(Close) || !isInText(Open) || !Next ||
        Next->isNot(tok::l_paren) || Begin.isInvalid() || Name.isInvalid() ||
        !isInText(End) || Call.getCallee()->IgnoreImpCasts() != &Callee ||
        (Name != Written && !isInUse(Written)))
      return "macros put its parts together";
    Parenthesis = Next->getLocation();
    HasArguments = Call.getNumArgs() && !isa<CXXDefaultArgExpr>(Call.getArg(0));

    // A macro's parameter may hold the name's qualifier and arguments too.
    std::string Own[2];
    const auto Beside = [&](SourceLocation Loc) {
      return inText(Loc) == Name ? Sources.getSpellingLoc(Loc) : Written;
    };
    if (Name != Written) {
      if (!isInUse(Beside(Callee.getBeginLoc())) ||
          !isInUse(Beside(Callee.getEndLoc())))
        return "macros put its parts together";
      Own[0] = text(Beside(Callee.getBeginLoc()), Written);
      Own[1] = text(after(Written), after(Beside(Callee.getEndLoc())));
      // The halves of a `>>` have no place of their own.
      if (inText(Callee.getLAngleLoc()) == Name && Own[1].empty())
        return "macros put its parts together";
    }
    if (isa<UsingShadowDecl>(Callee.getFoundDecl())) {
      if (Callee.hasQualifier())
        return "it names the kernel through another namespace";
      const std::string Full =
          spellGlobal(writtenAs(*cast<FunctionDecl>(Callee.getDecl())));
      Own[0] = Full.substr(0, Full.rfind("::") + 2);
    }
    if (std::exchange(IsRead, true) && (Before != Own[0] || After != Own[1]))
      return "one macro launches it under several names";
    Before = Own[0];
    After = Own[1];
    if (!Macro && !canJoin(Begin, after(Parenthesis)))
      return "a comment or a preprocessor line interrupts it";
    return "";
  }

  /// The same for a launch through a pointer.
  StringRef readIndirect(const CUDAKernelCallExpr &Call) {
    const Expr &Callee = *calleeOf(Call);
    const ASTContext &Context =
        Call.getConfig()->getDirectCallee()->getASTContext();
    if (Call.getConfig()->HasSideEffects(Context, false) ||
        changesConfiguration(Call) || Callee.HasSideEffects(Context, false))
      return "its configuration must be evaluated before its arguments";
    Begin = Callee.getBeginLoc();
    Close = Call.getConfig()->getRParenLoc();
    End = Call.getRParenLoc();
    if (Expansion || !Begin.isFileID() || !Close.isFileID() || !End.isFileID())
      return "it goes through a pointer, in a macro";
    return canJoin(Begin, after(Close))
               ? ""
               : "a comment or a preprocessor line interrupts it";
  }

  void applyIndirect(LaunchEditor &Editor) const {
    SourceLocation Last = after(End);
    if (*Sources.getCharacterData(Last) == ';')
      Last = Last.getLocWithOffset(1);
    if (!canJoin(Begin, Last))
      Last = after(Close);
    Editor.File.replaceDirective(
        CharSourceRange::getCharRange(Begin, Last),
        "culoom::coalesce::through(" + text(Begin, Open) +
            ", culoom::coalesce::launch(" + text(after(Open), Close) + "))" +
            text(after(Close), Last));
  }

  void apply(LaunchEditor &Editor, StringRef Launcher) const {
    const std::string Head =
        Before + Launcher.str() + After + text(after(Name), Open) +
        "(culoom::coalesce::launch(" + text(after(Open), Close) +
        (HasArguments ? "), " : ")");
    if (Macro) {
      Editor.InMacros[{Use, MacroName}][Name] = {after(Parenthesis), Head};
      return;
    }
    SourceLocation Last = after(End);
    if (*Sources.getCharacterData(Last) == ';')
      Last = Last.getLocWithOffset(1);
    if (!canJoin(Begin, Last))
      Last = after(Parenthesis);
    Editor.File.replaceDirective(CharSourceRange::getCharRange(Begin, Last),
                                 text(Begin, Name) + Head +
                                     text(after(Parenthesis), Last));
  }

private:
  /// Whether an argument assigns what the configuration reads.
  static bool changesConfiguration(const CUDAKernelCallExpr &Call) {
    return anySubStmt(*Call.getConfig(), [&](const Stmt &Part) {
      const auto *Read = dyn_cast<DeclRefExpr>(&Part);
      const auto *Var = Read ? dyn_cast<VarDecl>(Read->getDecl()) : nullptr;
      return Var && llvm::any_of(Call.arguments(), [&](const Expr *Each) {
               return Each->HasSideEffects(Var->getASTContext(), false) &&
                      mayChange(*Var, *Each);
             });
    });
  }

  /// How often the macro's file defines it, in skipped text too.
  int64_t definitions() const {
    const llvm::Regex Defines("^[ \t]*#[ \t]*define[ \t]+" + MacroName +
                              "[^A-Za-z0-9_]");
    return llvm::count_if(
        llvm::split(Sources.getBufferData(Sources.getFileID(Open)), '\n'),
        [&](StringRef Line) { return Defines.match(Line); });
  }

  SourceLocation after(SourceLocation Loc) const {
    return Lexer::getLocForEndOfToken(Loc, 0, Sources, PP.getLangOpts());
  }
  std::string text(SourceLocation From, SourceLocation To) const {
    return textOf(From, To, Sources);
  }
  /// Whether a marker can keep this text on one line.
  bool canJoin(SourceLocation From, SourceLocation To) const {
    const std::string Text = text(From, To);
    return !StringRef(Text).contains('\n') ||
           (Text.find_first_of("#\"\\") == std::string::npos &&
            !StringRef(Text).contains("//"));
  }

  static bool isIn(SourceLocation Loc, const MacroInfo &Info) {
    return Info.getDefinitionLoc() <= Loc && Loc <= Info.getDefinitionEndLoc();
  }
  bool isInUse(SourceLocation Loc) const {
    return Expansion && Use <= Loc && Loc < Expansion->End;
  }
  /// Whether \p Loc is in the text that is edited.
  bool isInText(SourceLocation Loc) const {
    if (Macro || Expansion)
      return Macro ? isIn(Loc, *Macro) : isInUse(Loc);
    return Loc.isFileID() && Sources.isWrittenInSameFile(Loc, Use) &&
           Sources.isBeforeInTranslationUnit(Use, Loc.getLocWithOffset(1));
  }
  /// The token of the edited text that produced the token at \p Loc.
  SourceLocation inText(SourceLocation Loc) const {
    if (Loc.isFileID())
      return !Expansion || isInText(Loc) ? Loc : SourceLocation();
    if (const SourceLocation Spelled =
            inText(Sources.getImmediateSpellingLoc(Loc));
        Spelled.isValid() && Expansion)
      return Spelled;
    return Macro && Sources.isMacroArgExpansion(Loc)
               ? inText(Sources.getImmediateExpansionRange(Loc).getBegin())
               : SourceLocation();
  }

  Preprocessor &PP;
  const SourceManager &Sources;
  SourceLocation Use, Open, Begin, Name, Close, Parenthesis, End;
  const MacroRecord::Expansion *Expansion = nullptr;
  /// The macro whose definition holds the `<<<`.
  const MacroInfo *Macro = nullptr;
  std::string MacroName, Before, After;
  bool Stringizes = false, HasArguments = false, IsRead = false;
};

} // namespace

std::optional<std::string>
coalesce::templateArgumentsOf(const FunctionDecl &Kernel) {
  const TemplateArgumentList *Given = Kernel.getTemplateSpecializationArgs();
  if (!Given)
    return "";
  const ASTContext &Context = Kernel.getASTContext();
  if (!llvm::all_of(Given->asArray(), [&](const TemplateArgument &Each) {
        const QualType Type = Each.getKind() == TemplateArgument::Type
                                  ? Each.getAsType()
                              : Each.getKind() == TemplateArgument::Integral
                                  ? Each.getIntegralType()
                                  : QualType();
        const TagDecl *Tag = Type.isNull() ? nullptr : Type->getAsTagDecl();
        return Tag ? Tag->getIdentifier() &&
                         Tag->getDeclContext()
                             ->getRedeclContext()
                             ->isTranslationUnit() &&
                         !isa<ClassTemplateSpecializationDecl>(Tag) &&
                         Context.getSourceManager().isBeforeInTranslationUnit(
                             Tag->getLocation(),
                             writtenAs(Kernel).getLocation())
                   : !Type.isNull() && Type->isBuiltinType();
      }))
    return std::nullopt;
  std::string Text;
  llvm::raw_string_ostream Out(Text);
  printTemplateArgumentList(Out, Given->asArray(), Context.getPrintingPolicy());
  return Text;
}

/// Whether the pointer in \p Call could be to \p Kernel.
static bool mayLaunch(const CUDAKernelCallExpr &Call,
                      const FunctionDecl &Kernel) {
  if (Call.getDirectCallee())
    return declaresSameEntity(Call.getDirectCallee(), &Kernel);
  const QualType Type = Call.getCallee()->getType();
  return Type->isPointerType() && Kernel.getASTContext().hasSameType(
                                      Type->getPointeeType(), Kernel.getType());
}

/// Whether \p Pointer is a variable that may hold one of \p Kernels.
static bool mayPointTo(const Expr &Pointer,
                       ArrayRef<const FunctionDecl *> Kernels) {
  return Pointer.isGLValue() && Pointer.getType()->isFunctionPointerType() &&
         llvm::any_of(Kernels, [&](const FunctionDecl *Each) {
           return ASTContext::hasSameType(Pointer.getType()->getPointeeType(),
                                          Each->getType());
         });
}

Launches coalesce::findLaunches(const FunctionDecl &Kernel, FileID File,
                                bool ReachesHeaders,
                                const MacroRecord &Macros) {
  const SourceManager &Sources = Macros.PP.getSourceManager();
  const auto IsHere = [&](SourceLocation Loc) {
    return Sources.getFileID(Sources.getExpansionLoc(Loc)) == File;
  };
  const auto IsOwn = [&](const CUDAKernelCallExpr *Call) {
    return Call->getDirectCallee() &&
           &writtenAs(*Call->getDirectCallee()) == &Kernel;
  };
  Launches Result;
  const Finder Seen(Kernel.getASTContext());
  std::vector<const FunctionDecl *> Addressed;
  llvm::copy_if(
      Seen.Addressed, std::back_inserter(Addressed),
      [&](const FunctionDecl *Each) { return &writtenAs(*Each) == &Kernel; });
  const auto AddIndirect = [&](SourceLocation Use, SourceLocation Open,
                               const Calls &All) {
    std::vector<const FunctionDecl *> Reached;
    llvm::copy_if(
        Addressed, std::back_inserter(Reached), [&](const FunctionDecl *Each) {
          return llvm::any_of(All, [&](const CUDAKernelCallExpr *Call) {
            return mayLaunch(*Call, *Each);
          });
        });
    if (Reached.empty())
      return;
    Redirection Edit(Macros, Use, Open);
    StringRef Why =
        IsHere(Use) || (ReachesHeaders && !Sources.isWrittenInMainFile(Use))
            ? ""
            : "it goes through a pointer in another file, which only a build "
              "through culoom can edit";
    for (const CUDAKernelCallExpr *Call : All)
      if (Why.empty() && isIndirect(Call))
        Why = Edit.readIndirect(*Call);
    if (Why.empty() &&
        !llvm::all_of(llvm::make_pointee_range(Reached), templateArgumentsOf))
      Why = "it goes through a pointer, and the kernel's template arguments "
            "are neither numbers nor earlier global types";
    if (!Why.empty())
      return Result.Warnings.push_back(
          {Diag::CoalesceLaunch,
           IsHere(Use) ? Use : Kernel.getLocation(),
           {Kernel.getNameAsString(), Why.str()}});
    Result.Indirect.insert_range(Reached);
    if (!IsHere(Use))
      return;
    Result.IndirectEdits.emplace(
        Use,
        [Edit, Use, &Macros, Top = Seen.Tops.at(Use)](LaunchEditor &Editor) {
          if (!Editor.Indirect.insert(Use).second)
            return;
          const SourceLocation At = Editor.File.placeBefore(*Top);
          if (Editor.File.claimInclude(At, "coalesce.cuh"))
            Editor.File.insert(At, "generated",
                               includeRuntime(Macros, At, "coalesce.cuh"));
          Edit.applyIndirect(Editor);
        });
  };
  for (const FunctionDecl *Each : Addressed)
    if (templateArgumentsOf(*Each) &&
        llvm::any_of(Seen.Redirected, [&](QualType Type) {
          return !Type.isNull() &&
                 ASTContext::hasSameType(Type, Each->getType());
        }))
      Result.Indirect.insert(Each);
  for (const Expr *Each : Seen.GivenToCuda)
    if (mayPointTo(*Each->IgnoreParenCasts(), Addressed)) {
      Result.Warnings.push_back(
          {Diag::CoalesceLaunch,
           IsHere(Each->getBeginLoc()) ? Each->getBeginLoc()
                                       : Kernel.getLocation(),
           {Kernel.getNameAsString(), "it goes through a function of CUDA's, "
                                      "such as cudaLaunchKernelEx"}});
      break;
    }
  for (const auto &[Place, All] : Seen.Found) {
    const auto [Use, Open] = Place;
    if (llvm::any_of(All, isIndirect)) {
      AddIndirect(Use, Open, All);
      continue;
    }
    Calls Own;
    llvm::copy_if(All, std::back_inserter(Own), IsOwn);
    if (Own.empty() || !IsHere(Use)) {
      llvm::append_range(Result.Others, Own);
      continue;
    }
    Redirection Edit(Macros, Use, Open);
    const bool IsEarly =
        Sources.isBeforeInTranslationUnit(Use, Kernel.getEndLoc());
    StringRef Why = IsEarly && !(IsHere(Kernel.getLocation()) &&
                                 IsHere(Kernel.getFirstDecl()->getLocation()) &&
                                 hasPlainHead(*Kernel.getFirstDecl()))
                        ? "it comes before the kernel's definition"
                        : "";
    for (const CUDAKernelCallExpr *Call : All) {
      const Expr *Callee = Call->getCallee()->IgnoreParenImpCasts();
      const auto *Lookup = dyn_cast<UnresolvedLookupExpr>(Callee);
      if (!Why.empty() || (Lookup && Lookup->getNumDecls() == 1))
        continue;
      if (!IsOwn(Call) || !isa<DeclRefExpr>(Callee))
        Why = "the same text may launch other kernels";
      else if (Kernel.getPreviousDecl() &&
               llvm::any_of(Call->arguments(),
                            llvm::IsaPred<CXXDefaultArgExpr>))
        Why = "it relies on a default argument of an earlier declaration";
      else
        Why = Edit.read(*Call, *cast<DeclRefExpr>(Callee));
    }
    llvm::append_range(Why.empty() ? Result.Editable : Result.Others, Own);
    if (!Why.empty()) {
      Result.Warnings.push_back(
          {Diag::CoalesceLaunch, Use, {Kernel.getNameAsString(), Why.str()}});
      continue;
    }
    Result.NeedsPrototype |= IsEarly;
    Result.Edits.emplace_back([Edit](LaunchEditor &Editor, StringRef Launcher) {
      Edit.apply(Editor, Launcher);
    });
  }
  return Result;
}
