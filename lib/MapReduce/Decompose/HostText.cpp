//===- HostText.cpp - The text of a decomposed region ---------------------===//

#include "Decompose/HostText.h"
#include "Decompose/Effects.h"
#include "Decompose/StatementText.h"
#include "culoom/Edit/Conditionals.h"
#include "culoom/Edit/FunctionCopy.h"
#include "culoom/Edit/Outline.h"
#include "culoom/Syntax/Marker.h"
#include "culoom/Syntax/Names.h"
#include "culoom/Syntax/Syntax.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/ASTLambda.h"
#include "clang/Lex/Preprocessor.h"
#include "llvm/ADT/StringExtras.h"

using namespace clang;
using namespace culoom;

namespace {

/// What the bodies of one region share.
struct Shared {
  const HostContext &Where;
  std::map<const HostBody *, std::string> CloneNames = {};
  /// The tag through which each private member is reached, and their text.
  std::map<const ValueDecl *, std::string> Keys = {};
  std::string KeyDefinitions = {};

  std::string fresh(const std::string &Stem) const {
    return Where.Names.fresh(Stem, [&](StringRef Name) {
      return isSpelledIn(Where.Macros.PP.getIdentifierTable(), Name);
    });
  }
};

class BodyWriter {
public:
  BodyWriter(const HostBody &Body, Shared &All)
      : Body(Body), All(All), Where(All.Where), Data(Where.Data),
        Context(Body.Function->getASTContext()),
        Text(Where.Macros, Where.D.Range.getBegin()) {}

  std::optional<Message> edit() {
    std::optional<Message> Refusal = fixConditionals(
        {Body.Clone || Where.D.IsOnFunction ? Body.Source->getBeginLoc()
                                            : Where.D.Range.getBegin(),
         Body.Source->getEndLoc()},
        Where.Macros, Text);
    if (Body.Clone)
      editScope();
    else
      renameLabels();
    for (const Hook &Each : Body.Hooks)
      apply(Each);
    for (const Subregion &Each : Body.Subregions)
      place(Each);
    for (const Stmt *Each : Body.Suspended)
      suspend(*Each);
    for (const Guard &Each : Body.Guards)
      guard(Each);
    return Refusal;
  }

  /// A block that is a subregion has its edit around its braces.
  std::string statements() const {
    return std::ranges::find(Body.Subregions, Body.Source,
                             &Subregion::Source) != Body.Subregions.end()
               ? Text.copyStatement(*Body.Source) + "\n"
               : Text.copyBody(*Body.Source);
  }

  std::string clone() const {
    const CloneScope &Scope = *Body.Clone;
    std::vector<std::string> Parameters;
    if (hasSelf())
      Parameters.push_back("[[maybe_unused]] " + Scope.SelfType + Where.Self);
    for (const auto [Each, Type] :
         llvm::zip(Body.Function->parameters(), Scope.ParameterTypes))
      Parameters.push_back(
          !Each->getIdentifier()
              ? Type
              : (Each->isReferenced() ? "" : "[[maybe_unused]] ") + Type + " " +
                    tagFor(*Each) + Each->getNameAsString());
    // The callee's own locals may hide what the prologue declares.
    return "const auto " + All.CloneNames.at(&Body) + " = [&](" +
           llvm::join(Parameters, ", ") + ") -> " + Scope.ReturnType + " {\n" +
           (Scope.Prologue.empty()
                ? statements()
                : Scope.Prologue + "{\n" + statements() + "}\n") +
           "};\n";
  }

private:
  bool hasSelf() const { return Body.Clone && !Body.Clone->SelfType.empty(); }

  /// A function has each label once.
  void renameLabels() {
    std::map<const LabelDecl *, std::string> Renamed;
    anySubStmt(*Body.Source, [&](const Stmt &S) {
      if (const auto *Label = dyn_cast<LabelStmt>(&S))
        Text.replace(Label->getIdentLoc(),
                     Renamed[Label->getDecl()] = All.fresh(Label->getName()));
      return false;
    });
    anySubStmt(*Body.Source, [&](const Stmt &S) {
      if (const auto *Jump = dyn_cast<GotoStmt>(&S);
          Jump && Renamed.contains(Jump->getLabel()))
        Text.replace(Jump->getLabelLoc(), Renamed[Jump->getLabel()]);
      return false;
    });
  }

  std::string keyFor(const ValueDecl &Member) const {
    std::string &Key = All.Keys[&Member];
    if (Key.empty()) {
      Key = All.fresh(structStem(*Where.At.Function) + "_" +
                      Member.getNameAsString() + "_key");
      All.KeyDefinitions += defineKey(Key, Body.Clone->Sealed.lookup(&Member),
                                      /*IsForDevice=*/false);
    }
    return Key;
  }

  void editMember(const MemberExpr &Member) {
    const bool IsImplicit = Member.isImplicitAccess() && hasSelf();
    if (Body.Clone->Sealed.contains(Member.getMemberDecl()))
      Text.replace(Member.getSourceRange(), [=, this, &Member](
                                                const SourceRewriter &Inner) {
        return "(" +
               (IsImplicit ? Where.Self
                           : copyObject(*Member.getBase(), Inner)) +
               ".*memberOf(" + keyFor(*Member.getMemberDecl()) + "()))";
      });
    else if (IsImplicit)
      Text.surround(Member.getSourceRange(), Where.Self + ".", "");
  }

  /// A clone is no template, so a discarded branch would be compiled.
  void keepTakenBranch(const IfStmt &If) {
    const Stmt *Taken = If.getNondiscardedCase(Context).value_or(nullptr);
    replaceStatement(If, Context, Text, [=](const SourceRewriter &Inner) {
      return "{\n" + (Taken ? Inner.copyStatement(*Taken) : "") + "\n}";
    });
  }

  void editScope() {
    for (const Directive *Each : Body.Directives)
      if (Each->Loc.isMacroID())
        Text.replace(Context.getSourceManager()
                         .getExpansionRange(Each->Loc)
                         .getAsRange(),
                     "");
    anySubStmt(*Body.Source, [&](const Stmt &S) {
      const auto *This = dyn_cast<CXXThisExpr>(&S);
      const auto *Name = dyn_cast<DeclRefExpr>(&S);
      const auto *Own = dyn_cast<PredefinedExpr>(&S);
      const auto *If = dyn_cast<IfStmt>(&S);
      // The validator knows a call by this token, and can't follow a pointer to
      // a member.
      if (const auto *Call = dyn_cast<CXXMemberCallExpr>(&S);
          Call && Body.Clone->Sealed.contains(Call->getMethodDecl()))
        Text.replace(Call->getRParenLoc(), ")");
      else if (const auto *Member = dyn_cast<MemberExpr>(&S))
        editMember(*Member);
      else if (This && hasSelf() && !This->isImplicit())
        Text.replace(S.getSourceRange(), "(&" + Where.Self + ")");
      else if (Name && !Name->hasQualifier() &&
               Name->getDecl()->getIdentifier() &&
               isa<CXXMethodDecl>(Name->getDecl()))
        Text.surround(
            S.getSourceRange(),
            spellGlobal(*cast<CXXMethodDecl>(Name->getDecl())->getParent()) +
                "::",
            "");
      else if (Own &&
               !Context.getSourceManager().isInSystemMacro(Own->getLocation()))
        Text.replace(S.getSourceRange(),
                     quoted(Own->getFunctionName()->getString()));
      else if (If && If->isConstexpr() && !If->getInit() &&
               isInTemplate(*Body.Function))
        keepTakenBranch(*If);
      return false;
    });
  }

  std::string redirect(const CallExpr &Call, const HostBody &Callee,
                       const SourceRewriter &Inner) const {
    const auto [Object, Given] = operandsOf(Call);
    std::vector<std::string> Arguments;
    if (Object && !Callee.Clone->SelfType.empty())
      Arguments.push_back(!Object->isImplicitCXXThis()
                              ? copyObject(*Object, Inner)
                          : hasSelf() ? Where.Self
                                      : "*this");
    for (const Expr *Each : Given) {
      const auto *Default = dyn_cast<CXXDefaultArgExpr>(Each);
      Arguments.push_back(
          Inner.copy((Default ? Default->getExpr() : Each)->getSourceRange()));
    }
    return All.CloneNames.at(&Callee) + "(" + llvm::join(Arguments, ", ") + ")";
  }

  void apply(const Hook &Each) {
    const SourceRange Tokens = Each.On->getSourceRange();
    const auto *Call = dyn_cast<CallExpr>(Each.On);
    const auto Through = [&](const char *Member) {
      Text.surround(Tokens, Data + "." + Member + "(", ")");
    };
    switch (Each.Does) {
    case Hook::Read:
      return Through("reading");
    case Hook::Update:
      return Through("updating");
    case Hook::ReadAll:
      return Through("readingAll");
    case Hook::Replace:
      return Through("replacing");
    case Hook::Copy:
      return Through("copyOf");
    case Hook::Resize:
      return Text.replace(Tokens, [=, this](const SourceRewriter &Inner) {
        return Data + ".resize(" + copyObject(*operandsOf(*Call).first, Inner) +
               ", " + Inner.copy(Call->getArg(0)->getSourceRange()) + ")";
      });
    case Hook::ReadText:
      return Through("readingText");
    case Hook::ReadEach:
      return Through("eachOf");
    case Hook::Change:
      return Text.surround(Tokens, "(*" + Data + ".changing(", "))");
    case Hook::Suspend:
      return Text.surround(Tokens, "(void(" + Data + ".suspend()), ", ")");
    case Hook::Assign:
      return Text.replace(Tokens, [=, this](const SourceRewriter &Inner) {
        return Data + ".assign(" +
               Inner.copy(Call->getArg(0)->getSourceRange()) + ", " +
               Inner.copy(Call->getArg(1)->getSourceRange()) + ")";
      });
    case Hook::Redirect:
      return Text.replace(Tokens,
                          [=, this, &Each](const SourceRewriter &Inner) {
                            return redirect(*Call, *Each.Callee, Inner);
                          });
    }
  }

  /// Puts \p S in a block of its own, after \p Before.
  void enclose(const Stmt &S, const std::string &Before) {
    const std::optional<SourceRange> Whole = rangeWithSemicolon(S, Context);
    replaceStatement(S, Context, Text, [=, &S](const SourceRewriter &Inner) {
      return "{\n" + Before +
             (Whole ? Inner.copy(*Whole) : Inner.copyStatement(S)) + "\n}";
    });
  }

  std::string suspension(const std::string &Name) const {
    return "auto " + Name + " = " + Data + ".suspend();\n";
  }

  void place(const Subregion &Part) {
    const std::string Start =
        (Part.IsIsolated ? suspension(All.fresh("suspension")) : "") +
        Part.Text.Announcements + Part.Text.Call + "\n";
    if (Part.IsIsolated || Body.Unbraced.contains(Part.Source))
      enclose(*Part.Source, Start);
    else
      Text.surround(Part.Source->getSourceRange(), Start, "");
  }

  void suspend(const Stmt &S) {
    const std::string Name = All.fresh("suspension");
    if (isa<DeclStmt>(S) && !Body.Unbraced.contains(&S))
      Text.surround(S.getSourceRange(), suspension(Name),
                    "\n" + Name + ".end();");
    else
      enclose(S, suspension(Name));
  }

  void guard(const Guard &Each) {
    static constexpr const char *Members[] = {"declared", "allocated",
                                              "adopted", "unescaped"};
    const std::string Own = Each.Var->getNameAsString(),
                      Name = All.fresh(Own + "_guard");
    Text.surround(Each.After->getSourceRange(), "",
                  "\nauto " + Name + " = " + Data + "." +
                      (Each.Does == Guard::Flush
                           ? "flushAtExit("
                           : Members[Each.Does] + ("(" + Own)) +
                      ");");
    for (const Stmt *Return : Each.Returns)
      enclose(*Return, Name + ".cancel();\n");
  }

  const HostBody &Body;
  Shared &All;
  const HostContext &Where;
  const std::string &Data;
  const ASTContext &Context;
  SourceRewriter Text;
};

} // namespace

/// The copy and the original would each have the variable.
static const VarDecl *findStaticLocal(const Stmt &Body) {
  const VarDecl *Found = nullptr;
  forEachName(Body, [&](const NameUse &Use) {
    if (const auto *Var = dyn_cast<VarDecl>(Use.Target);
        Var && Use.How == NameUse::Declared && Var->isStaticLocal())
      Found = Var;
  });
  return Found;
}

std::optional<HostText> culoom::emitHostText(const Decomposition &Parts,
                                             const HostContext &Where,
                                             std::vector<Message> &Messages) {
  if (const VarDecl *Static = findStaticLocal(*Where.At.Body);
      Static && Where.D.find(Clause::If)) {
    Messages.push_back({Diag::Unsupported,
                        Static->getLocation(),
                        {"a static variable under an 'if' clause",
                         "declare it before the directive"}});
    return std::nullopt;
  }
  Shared All{Where};
  HostText Result;
  for (const HostBody *Body : Parts.inCallOrder()) {
    BodyWriter Writer(*Body, All);
    if (const std::optional<Message> Refusal = Writer.edit()) {
      Messages.push_back(*Refusal);
      return std::nullopt;
    }
    for (const Subregion &Each : Body->Subregions)
      Result.Definitions.push_back(Each.Text.Struct);
    llvm::append_range(Messages, Body->Messages);
    if (!Body->Clone) {
      Result.Statements += Writer.statements();
      continue;
    }
    const FunctionDecl &Callee = *Body->Function;
    All.CloneNames[Body] =
        All.fresh(Callee.getIdentifier() ? Callee.getNameAsString() + "_clone"
                  : isLambdaCallOperator(&Callee) ? "lambda_clone"
                                                  : "operator_clone");
    Result.Statements += Writer.clone();
  }
  if (Where.D.IsOnFunction)
    Result.Statements += endOfFunction(Where.At);
  if (!All.KeyDefinitions.empty())
    Result.Definitions.push_back({Where.D.Outermost, All.KeyDefinitions});
  return Result;
}
