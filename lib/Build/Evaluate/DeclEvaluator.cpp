//===- DeclEvaluator.cpp - Local variables and initializers ---------------===//

#include "Evaluate/DeclEvaluator.h"
#include "Capture/AddressTracker.h"
#include "Capture/CaptureTable.h"
#include "Evaluate/Arithmetic.h"
#include "Evaluate/ExprEvaluator.h"
#include "Evaluate/Inliner.h"
#include "Evaluate/LValueEvaluator.h"
#include "Library/ContainerModels.h"
#include "Semantics/Semantics.h"
#include "culoom/Syntax/Syntax.h"
#include "clang/Basic/SourceManager.h"
#include "clang/Lex/Lexer.h"
#include "llvm/Support/SaveAndRestore.h"
#include <map>

using namespace clang;
using namespace culoom;
using namespace culoom::build;

/// The local memory that CUDA allows a thread.
static constexpr uint64_t MaxStackKilobytes = 512;

void DeclEvaluator::declare(const VarDecl &Decl) {
  const QualType Type = Decl.getType();
  if (declareSized(Decl))
    return;
  const char *Problem = nullptr;
  if (!Decl.hasLocalStorage() && !Type.isConstant(Context))
    Problem = "a static variable";
  else if (const auto *Whole = dyn_cast<DecompositionDecl>(&Decl);
           Whole && (Frames.empty() || !semantics().isOutlined() ||
                     !isa<MemberExpr>(Whole->bindings()[0]->getBinding())))
    Problem = "this structured binding";
  else if (Type->isVariablyModifiedType())
    Problem = "an array of run-time size";
  else if (Type.isDestructedType() &&
           !isLibrary(*Type->getBaseElementTypeUnsafe()->getAsTagDecl()))
    return refuse(Diag::Unsupported, Decl.getLocation(),
                  {"a variable with a destructor",
                   "make the destructor '= default', or use plain variables"});
  else if (Type.isDestructedType())
    Problem = "a variable with a destructor";
  if (Problem)
    return refuse(Diag::Unsupported, Decl.getLocation(),
                  {Problem, "use plain variables and arrays of constant size"});

  const Expr *Init = Decl.getInit();
  if (const auto *Lambda = Init && semantics().isOutlined()
                               ? dyn_cast<LambdaExpr>(Init->IgnoreImplicit())
                               : nullptr)
    return Calls.declareLambda(Decl, *Lambda);
  if (Init && Type->isReferenceType())
    R.References[&Decl] = nullptr;
  if (const auto *Construct = dyn_cast_or_null<CXXConstructExpr>(Init);
      Construct && Construct->getNumArgs() == 0 &&
      Construct->getConstructor()->isTrivial())
    Init = nullptr;
  const unsigned Begin = R.Accesses.size(), OldUses = Pass.FieldUses;
  if (Init && Type->isReferenceType()) {
    const LValue Referent = Addresses.referent(*Init);
    return initialize(Decl, &Referent, nullptr);
  }
  const llvm::SaveAndRestore<const VarDecl *> Own(Pass.Declaring, &Decl);
  const Value Initial = Init ? Exprs.value(Init) : Value();
  if (Init)
    demoteToConst(Decl, Begin, Pass.FieldUses != OldUses);
  initialize(Decl, nullptr, Init ? &Initial : nullptr);
}

bool DeclEvaluator::declareAlias(const DeclStmt &Statement) {
  const auto *Only = Statement.isSingleDecl()
                         ? dyn_cast<VarDecl>(Statement.getSingleDecl())
                         : nullptr;
  if (!Only || !Only->getType()->isReferenceType() || !Only->hasInit() ||
      isa<DecompositionDecl>(Only) || !semantics().isOutlined())
    return false;
  const VarDecl &Decl = *Only;
  const QualType Type = Decl.getType().getNonReferenceType();
  const RecordDecl *Record = Type->getAsRecordDecl();
  const Expr &Init = *Decl.getInit();
  if (!Record ||
      !(isContainer(Type) ||
        (holdsPointer(*Record) && !Type.isTriviallyCopyableType(Context))))
    return false;
  Pass.Aliases.erase(&Decl);
  // The object's members are fields, which its uses name in its place.
  if (std::optional<AccessPath> Path = Captures.pathTo(Init)) {
    Pass.Locals[&Decl] = {};
    Pass.Aliases.insert_or_assign(&Decl, std::move(*Path));
    respell(Statement.getSourceRange(), {""});
    return true;
  }
  if (!isContainer(Type) ||
      !isa<ConditionalOperator>(Init.IgnoreParenImpCasts()))
    return false;
  const Value Either = Containers.chosenArray(Init);
  initialize(Decl, nullptr, &Either);
  Variable &Pointer = *Pass.Locals[&Decl].Var;
  Pointer.Type = R.Accesses.back().Type =
      Context.getPointerType(elementOf(Type, Context));
  respell({Decl.getBeginLoc(), Decl.getLocation()},
          {"auto *const " + Pointer.Name});
  return true;
}

void DeclEvaluator::initialize(const VarDecl &Decl, const LValue *Referent,
                               const Value *Initial) {
  if (Referent && Referent->Var) {
    (Pass.Locals[&Decl] = *Referent).ThroughReference = true;
    Pass.Locals[&Decl].NamedBy = nullptr;
    return;
  }
  if (Referent)
    Initial = &Referent->Temporary;
  Variable &Var = Captures.add(currentScope().local(Decl));
  Var.Spelling = Decl.getNameAsString();
  Var.Name = Shadows.lookup_or(&Decl, Var.Spelling);
  Var.Type = Decl.getType().getNonReferenceType();
  Var.Decl = &Decl;
  Var.DeclaredAt = R.Accesses.size();
  Var.InCall = !Frames.empty();
  Var.IsArray = Var.Type->isArrayType();
  reserveStack(Var);
  if (Referent)
    Addresses.noteChoice(Var, *Referent);

  LValue Own{&Var, Var.IsArray};
  Pass.Locals[&Decl] = Own;
  Own.IsPartial = Var.IsArray;
  if (Initial) {
    LValues.store(Own, *Initial, nullptr, nullptr);
    R.Accesses.back().Loc = Decl.getLocation();
    return;
  }
  // Without an access, the declaration would seem part of the next statement.
  Access &Declaration = LValues.record(Own, /*IsWrite=*/false, nullptr);
  Declaration.AssignedSince = int(Declaration.Order);
  Declaration.Loc = Decl.getLocation();
  if (!Var.IsArray)
    Now.Scalars[&Var] = {{unknown(Var.Type)}};
}

void DeclEvaluator::reserveStack(const Variable &Var) {
  // The planner can give the region's own arrays other memory.
  if (!semantics().isOutlined() || !Var.Decl->hasLocalStorage() ||
      Var.Decl->getType()->isReferenceType() ||
      (Frames.empty() && Var.IsArray) || !Var.Type->isConstantSizeType())
    return;
  const uint64_t Own = Context.getTypeSizeInChars(Var.Type).getQuantity();
  uint64_t Total = Own;
  for (const Frame &Open : Frames)
    Total += Open.Bytes;
  if (!Frames.empty())
    Frames.back().Bytes += Own;
  if (Total > MaxStackKilobytes * 1024)
    refuse(Diag::LargeFrame, Var.Decl->getLocation(),
           {Var.Name, std::to_string(llvm::divideCeil(Total, 1024)),
            std::to_string(MaxStackKilobytes)});
}

bool DeclEvaluator::isSteadySince(unsigned Begin) const {
  return llvm::all_of(
      llvm::drop_begin(R.Accesses, Begin), [&](const Access &A) {
        const bool IsLocal = A.Var->From == Variable::Local;
        if (IsLocal && A.Var->DeclaredAt >= Begin)
          return true;
        const VarDecl *Root =
            IsLocal ? A.Var->Decl : Captures.pathOf(A.Var).Root;
        return Root && Root->getType().isConstQualified() &&
               !A.Var->Type->isPointerType() && A.Var->Precondition.empty() &&
               (Root->hasGlobalStorage() || Root->isConstexpr() ||
                (!isa<ParmVarDecl>(Root) && Root->hasInit() &&
                 isLiteralArithmetic(*Root->getInit())));
      });
}

void DeclEvaluator::demoteToConst(const VarDecl &Decl, unsigned Begin,
                                  bool IsEdited) {
  const bool IsStatic = !Decl.hasLocalStorage();
  if (!semantics().isOutlined() || Pass.Refusal ||
      !(IsStatic || Decl.isConstexpr()))
    return;
  const bool IsComputed = IsStatic && !Decl.hasConstantInitialization();
  const bool IsInteger = Decl.getType()->isIntegralOrEnumerationType();
  if (!IsComputed && !IsEdited && !Decl.getTSCSpec() &&
      !anySubStmt(*Decl.getInit(), [&](const Stmt &Part) {
        const auto *Name = dyn_cast<DeclRefExpr>(&Part);
        const auto *Call = dyn_cast<CallExpr>(&Part);
        return (Name && Relaxed.contains(Name->getDecl())) ||
               (Call && !IsInteger && currentBody().Calls.contains(Call));
      }))
    return;
  if (IsComputed && !isSteadySince(Begin))
    return refuse(Diag::Unsupported, Decl.getLocation(),
                  {"a static constant that keeps its first use's value",
                   "drop 'static', or define it at namespace scope"});
  if (Decl.getBeginLoc().isMacroID())
    return refuse(Diag::Unsupported, Decl.getLocation(),
                  {"a computed constant that a macro declares",
                   "declare it as a plain 'const'"});

  Relaxed.insert(&Decl);
  const SourceManager &Sources = Context.getSourceManager();
  const SourceLocation End = Sources.getExpansionLoc(Decl.getLocation());
  std::map<StringRef, SourceLocation> Words;
  Token First;
  Lexer::getRawToken(Decl.getBeginLoc(), First, Sources, Context.getLangOpts());
  for (std::optional<Token> Next = First;
       Next && Next->getLocation() < End && Next->is(tok::raw_identifier);
       Next = Lexer::findNextToken(Next->getLocation(), Sources,
                                   Context.getLangOpts()))
    Words.emplace(Next->getRawIdentifier(), Next->getLocation());
  for (const auto &[Word, Loc] : Words)
    if (llvm::is_contained({"static", "thread_local", "constexpr"}, Word))
      respell(Loc,
              {Word == "constexpr" && !Words.contains("const") ? "const" : ""});
}

Value DeclEvaluator::aggregate(const InitListExpr &List) {
  std::vector<const Expr *> Items(List.inits().begin(), List.inits().end());
  if (const Expr *Filler = List.getArrayFiller();
      Filler && !llvm::is_contained(Items, Filler))
    Items.push_back(Filler);
  const unsigned OldUnwritten = Unwritten;
  for (const Expr *Item : Items) {
    if (Item->isGLValue()) {
      if (!isa<StringLiteral>(Item))
        unsupported(*Item, "a struct that holds a reference", "hold a value");
      continue;
    }
    const unsigned OldEdits = Pass.Edits;
    Addresses.expose(Exprs.value(Item));
    if (!isOmitted(*Item, List))
      continue;
    if (Pass.Edits == OldEdits)
      currentBody().PlainOmissions.insert(Item);
    else
      ++Unwritten;
  }
  // A list without braces of its own is written out with the list around it.
  if (Unwritten == OldUnwritten || !semantics().isOutlined() ||
      !hasBraces(List, Context))
    return {unknown(List.getType())};
  Unwritten = OldUnwritten;
  currentBody().ShortLists.insert(&List);
  return {unknown(List.getType())};
}

void DeclEvaluator::renameShadowsIn(const Stmt &Body) {
  Shadows = renameShadows(Body);
}

bool DeclEvaluator::declareSized(const VarDecl &Decl) {
  if (!semantics().isOutlined() || !Frames.empty() || !Decl.hasLocalStorage())
    return false;
  const Expr *Size = nullptr, *Filler = nullptr;
  QualType Element;
  if (const VariableArrayType *Rows =
          Context.getAsVariableArrayType(Decl.getType());
      Rows && !Decl.hasInit()) {
    Size = Rows->getSizeExpr();
    Element = Rows->getElementType();
  } else if (const auto *Made = Decl.hasInit()
                                    ? dyn_cast<CXXConstructExpr>(
                                          Decl.getInit()->IgnoreImplicit())
                                    : nullptr;
             Made && libraryClass(Decl.getType()) == "std::vector" &&
             !Made->isListInitialization() && Made->getNumArgs() > 1 &&
             Made->getArg(0)->getType()->isIntegerType() &&
             Made->getArg(Made->getNumArgs() - 1)->isDefaultArgument()) {
    Size = Made->getArg(0);
    Filler = Made->getNumArgs() > 2 ? Made->getArg(1) : nullptr;
    Element = templateArgumentsOf(Decl.getType())[0].getAsType();
  }
  if (!Size || Element->isArrayType() || Element->isBooleanType() ||
      !Element.isTrivialType(Context))
    return false;
  const Poly Length = Arith.unwrap(Exprs.value(Size->IgnoreImpCasts()).Number);
  if (Filler)
    Addresses.expose(Exprs.value(Filler));
  initialize(Decl, nullptr, nullptr);
  Variable &Var = *Pass.Locals[&Decl].Var;
  Var.IsArray = Pass.Locals[&Decl].IsElement = true;
  Var.Size = Size;
  Var.Filler = Filler;
  Var.Element = Element;
  Var.Length = Length;
  Now.Scalars.erase(&Var);
  return true;
}
