//===- Subscripts.cpp - Iterators become subscripts -----------------------===//
//
//   for (auto it = v.begin() + 1; it != v.end(); ++it)   *it += it[-1];
//   for (long it = 1; it != long(v.size()); ++it)        v[it] += v[it - 1];
//
// Union-find puts iterators in one class if they are assigned, compared or
// subtracted, since they then point into one sequence. Each class has an
// origin, and each of its iterators becomes its distance from there. The origin
// is a container's first element, or else where an iterator from outside
// pointed.
//
// Pointers are left alone, unless only their comparison shows that they point
// into one array, as in `while (first != last)`.
//
//===----------------------------------------------------------------------===//

#include "Inline/Inlinable.h"
#include "Lower/Iterators.h"
#include "Lower/Steps.h"
#include "culoom/Syntax/Control.h"
#include "culoom/Syntax/Purity.h"
#include "culoom/Syntax/Syntax.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/ExprCXX.h"
#include "clang/AST/ParentMap.h"
#include "clang/AST/StmtCXX.h"
#include "clang/Basic/SourceManager.h"
#include "clang/Lex/Lexer.h"
#include "llvm/ADT/IntEqClasses.h"
#include "llvm/ADT/StringExtras.h"

using namespace clang;
using namespace culoom;

namespace {

/// An operator or a function on iterators, built in or a library's.
struct Operation {
  std::string Name;
  SmallVector<const Expr *, 2> Operands;

  bool is(std::initializer_list<StringRef> Names, size_t Count) const {
    return Operands.size() == Count && llvm::is_contained(Names, Name);
  }
};

/// A variable, or the ends of one container.
struct Source {
  const VarDecl *Var = nullptr;
  std::optional<RangeEnd> Ends = {};
  /// A mention.
  const Expr *Spelling = nullptr;
};

/// How the iterators of one class read once they are integers.
struct Origin {
  /// What a subscript follows, and the iterator at distance 0.
  std::string Array, Iterator;
  /// For a reverse iterator, the subscript at distance 0.
  std::string Last = {};
};

class Converter {
public:
  explicit Converter(Lowering &In)
      : In(In), Sources(In.Context.getSourceManager()),
        Parents(In.At.Function->getBody()) {}

  bool run();

private:
  std::optional<unsigned> sourceOf(const Expr &E);
  unsigned numberOf(const Source &Wanted);
  void join(const Expr &Left, const Expr &Right);
  void collect(const Stmt &S);
  bool isInside(const Decl &D) const;
  bool namesOneSequence(const Expr &Range) const;
  bool isOnlyUsedAsIterator(const VarDecl &Var, const Stmt &Scope) const;
  bool chooseOrigin(unsigned Class);
  void bindOutside(const Source &Each, const Origin &Start, bool IsOrigin);

  const Origin *originOf(const Expr &E);
  std::string distance(const Expr &E);
  std::string element(const Expr &Iterator, const std::string &Offset = "");
  std::string plain(const Expr &E);
  bool rewriteDeclaration(const DeclStmt &S);
  bool rewriteUse(const Expr &E);
  void rewrite(const Stmt &S);

  Lowering &In;
  const SourceManager &Sources;
  const ParentMap Parents;
  std::vector<Source> All;
  llvm::IntEqClasses Classes;
  /// The sources that meet an iterator whose sequence is unknown.
  std::vector<unsigned> Spoiled;
  /// The pointers that are compared with or subtracted from another.
  std::vector<unsigned> Compared;
  std::map<unsigned, Origin> Origins;
  llvm::DenseMap<const VarDecl *, std::string> Names;
};

} // namespace

static bool isIterator(const Expr &E) {
  return !elementOfIterator(asWritten(E).getType()).isNull();
}

static std::optional<Operation> operationIn(const Expr &E) {
  if (const auto *Op = dyn_cast<CXXRewrittenBinaryOperator>(&E))
    return Operation{Op->getOpcodeStr().str(), {Op->getLHS(), Op->getRHS()}};
  if (const auto *Op = dyn_cast<BinaryOperator>(&E))
    return Operation{Op->getOpcodeStr().str(), {Op->getLHS(), Op->getRHS()}};
  if (const auto *Op = dyn_cast<UnaryOperator>(&E))
    return Operation{(Op->isPostfix() ? "x" : "") +
                         UnaryOperator::getOpcodeStr(Op->getOpcode()).str(),
                     {Op->getSubExpr()}};
  if (const auto *Op = dyn_cast<ArraySubscriptExpr>(&E))
    return Operation{"[]", {Op->getBase(), Op->getIdx()}};
  const auto *Call = dyn_cast<CallExpr>(&E);
  const FunctionDecl *Callee = Call ? Call->getDirectCallee() : nullptr;
  if (!Callee || !isLibrary(*Callee) || isa<CXXMemberCallExpr>(Call))
    return std::nullopt;
  Operation Result{Callee->getNameAsString(),
                   {Call->arg_begin(), Call->arg_end()}};
  if (Callee->isOverloadedOperator())
    Result.Name = getOperatorSpelling(Callee->getOverloadedOperator());
  if (Result.is({"++", "--"}, 2))
    Result = {"x" + Result.Name, {Result.Operands[0]}};
  if (Result.is({"next", "prev"}, 2) &&
      isa<CXXDefaultArgExpr>(Result.Operands[1]))
    Result.Operands.pop_back();
  return Result;
}

/// The operand whose sequence the iterator \p Op points into, or null.
static const Expr *movedBy(const Operation &Op) {
  if (Op.is({"+"}, 2) && isIterator(*Op.Operands[1]))
    return Op.Operands[1];
  return Op.is({"++", "--", "x++", "x--", "next", "prev"}, 1) ||
                 Op.is({"+", "-", "+=", "-=", "=", "next", "prev"}, 2)
             ? Op.Operands[0]
             : nullptr;
}

static bool relatesIterators(const Operation &Op) {
  return Op.is({"==", "!=", "<", "<=", ">", ">=", "-", "distance"}, 2) &&
         isIterator(*Op.Operands[0]) && isIterator(*Op.Operands[1]);
}

unsigned Converter::numberOf(const Source &Wanted) {
  const auto Found = llvm::find_if(All, [&](const Source &Each) {
    return Wanted.Var ? Each.Var == Wanted.Var
                      : Each.Ends &&
                            Each.Ends->IsReversed == Wanted.Ends->IsReversed &&
                            areIdentical(*Each.Ends->Range, *Wanted.Ends->Range,
                                         In.Context);
  });
  const unsigned Number = Found - All.begin();
  if (Found == All.end())
    All.push_back(Wanted);
  Classes.grow(All.size());
  return Number;
}

std::optional<unsigned> Converter::sourceOf(const Expr &Given) {
  const Expr &E = asWritten(Given);
  if (!isIterator(E))
    return std::nullopt;
  if (const VarDecl *Var = variableIn(E))
    return numberOf({Var, {}, &E});
  if (const std::optional<RangeEnd> Ends = rangeEndOf(E))
    return numberOf({nullptr, Ends, &E});
  const std::optional<Operation> Op = operationIn(E);
  const Expr *Moved = Op ? movedBy(*Op) : nullptr;
  return Moved ? sourceOf(*Moved) : std::nullopt;
}

void Converter::join(const Expr &Left, const Expr &Right) {
  const std::optional<unsigned> First = sourceOf(Left),
                                Second = sourceOf(Right);
  if (First && Second)
    Classes.join(*First, *Second);
  else if (First || Second)
    Spoiled.push_back(First ? *First : *Second);
}

/// Whether \p Var starts as no iterator at all.
static bool isSingular(const VarDecl &Var) {
  const auto *Made = dyn_cast_or_null<CXXConstructExpr>(Var.getInit());
  return !Var.getInit() || (Made && !Made->getNumArgs());
}

void Converter::collect(const Stmt &S) {
  if (const auto *Range = dyn_cast<CXXForRangeStmt>(&S)) {
    collect(*Range->getRangeInit());
    return collect(*Range->getBody());
  }
  if (const auto *Declared = dyn_cast<DeclStmt>(&S))
    for (const Decl *Each : Declared->decls())
      if (const auto *Var = dyn_cast<VarDecl>(Each);
          Var && !elementOfIterator(Var->getType()).isNull()) {
        const unsigned Own = numberOf({Var});
        // One declaration gives all its variables one type.
        if (const auto *First = dyn_cast<VarDecl>(*Declared->decl_begin());
            !Declared->isSingleDecl() && Var->getType()->isPointerType() &&
            First != Var)
          Spoiled.insert(Spoiled.end(), {Own, numberOf({First})});
        if (isSingular(*Var))
          continue;
        if (const std::optional<unsigned> From = sourceOf(*Var->getInit()))
          Classes.join(Own, *From);
        else
          Spoiled.push_back(Own);
      }
  if (const auto *E = dyn_cast<Expr>(&S)) {
    sourceOf(*E);
    const std::optional<Operation> Op = operationIn(*E);
    if (Op && (relatesIterators(*Op) || (Op->is({"="}, 2) && isIterator(*E))))
      join(*Op->Operands[0], *Op->Operands[1]);
    if (Op && relatesIterators(*Op))
      for (const Expr *Each : Op->Operands)
        if (const std::optional<unsigned> Own = sourceOf(*Each))
          Compared.push_back(*Own);
  }
  for (const Stmt *Child : S.children())
    if (Child)
      collect(*Child);
}

bool Converter::isInside(const Decl &D) const {
  return Sources.isPointWithin(
      Sources.getExpansionLoc(D.getLocation()),
      Sources.getExpansionLoc(In.At.Body->getBeginLoc()),
      Sources.getExpansionLoc(In.At.Body->getEndLoc()));
}

/// Whether the text of \p Range leads to the same elements for as long as an
/// iterator into it lives. Swapping two vectors keeps their iterators valid.
bool Converter::namesOneSequence(const Expr &Range) const {
  if (!isPure(Range) || readsMemory(Range))
    return false;
  return !anySubStmt(Range, [&](const Stmt &S) {
    const VarDecl *Var =
        isa<DeclRefExpr>(S) ? variableIn(cast<Expr>(S)) : nullptr;
    if (!Var || !Var->getType()->isScalarType())
      return false;
    // A counter changes only between the lives of its body's variables.
    const Stmt *Scope = In.At.Body;
    for (const Stmt *Outer = &Range; Outer && Outer != In.At.Body;
         Outer = Parents.getParent(Outer))
      if (const auto *For = dyn_cast_or_null<ForStmt>(Parents.getParent(Outer));
          For && For->getBody() == Outer && firstValueIn(*For, Var))
        Scope = Outer;
    return mayChange(*Var, *Scope);
  }) && !anySubStmt(*In.At.Body, [&](const Stmt &S) {
    const auto *Call = dyn_cast<CallExpr>(&S);
    return Call && Call->getDirectCallee() &&
           llvm::is_contained({"swap", "operator=", "move"},
                              Call->getDirectCallee()->getNameAsString()) &&
           anySubStmt(S, [&](const Stmt &Part) {
             const Stmt *User = Parents.getParentIgnoreParenImpCasts(
                 const_cast<Stmt *>(&Part));
             return isa<DeclRefExpr, MemberExpr>(Part) &&
                    In.Context.hasSameUnqualifiedType(
                        cast<Expr>(Part).getType(), Range.getType()) &&
                    (User == Call || User == Call->getCallee());
           });
  });
}

/// Whether nothing in \p Scope needs \p Var itself, as a reference to it does.
bool Converter::isOnlyUsedAsIterator(const VarDecl &Var,
                                     const Stmt &Scope) const {
  return !anySubStmt(Scope, [&](const Stmt &S) {
    if (const auto *Lambda = dyn_cast<LambdaExpr>(&S))
      return countMentions(S, Var) && Lambda->getCaptureDefault() == LCD_None;
    const auto *Name = dyn_cast<DeclRefExpr>(&S);
    if (!Name || Name->getDecl() != &Var || !mayChange(Var, S))
      return false;
    const Stmt *User = Parents.getParentIgnoreParens(&S);
    if (const auto *Cast = dyn_cast_or_null<ImplicitCastExpr>(User))
      return Cast->getCastKind() != CK_LValueToRValue &&
             !Cast->getType().isConstQualified() && !Cast->isXValue();
    const std::optional<Operation> Op = isa_and_nonnull<Expr>(User)
                                            ? operationIn(*cast<Expr>(User))
                                            : std::nullopt;
    return !Op || !(movedBy(*Op) == Name || Op->is({"advance"}, 2));
  });
}

/// Declares the integer for an iterator from outside the region.
void Converter::bindOutside(const Source &Each, const Origin &Start,
                            bool IsOrigin) {
  const std::string Old = In.copy(*Each.Spelling),
                    Own = In.fresh(Each.Var->getNameAsString() + "_at");
  const bool Moves = mayChange(*Each.Var, *In.At.Body);
  if (IsOrigin && !Moves) {
    Names[Each.Var] = "0";
    return;
  }
  Names[Each.Var] = Own;
  In.Before += (Moves ? "long " : "const long ") + Own + " = " +
               (IsOrigin ? "0" : Old + " - " + Start.Iterator) + ";\n";
  if (Moves)
    In.Before += "const culoom::Cursor " +
                 In.fresh(Each.Var->getNameAsString() + "_cursor") + "(" + Old +
                 ", " + Own + ");\n";
  In.UsesRuntime |= Moves;
}

/// Returns whether the class is converted.
bool Converter::chooseOrigin(unsigned Class) {
  const auto IsMember = [&](unsigned Each) {
    return Classes.findLeader(Each) == Class;
  };
  std::vector<const Source *> Outside, Ranges;
  bool HasObjects = false;
  for (const auto [Number, Each] : llvm::enumerate(All)) {
    if (!IsMember(Number))
      continue;
    HasObjects |= (Each.Var ? Each.Var->getType() : Each.Spelling->getType())
                      .getNonReferenceType()
                      ->isRecordType() ||
                  !Each.Var;
    if (!Each.Var)
      Ranges.push_back(&Each);
    else if (!isOnlyUsedAsIterator(*Each.Var, *In.At.Body) ||
             (isInside(*Each.Var) && (isa<ParmVarDecl>(Each.Var) ||
                                      Each.Var->getType()->isReferenceType() ||
                                      Each.Var->isCXXForRangeDecl())))
      return false;
    else if (!isInside(*Each.Var))
      Outside.push_back(&Each);
    // Nothing else may see an iterator that is brought up to date only later.
    if (Each.Var && !isInside(*Each.Var) &&
        !Each.Var->getType().isConstQualified() &&
        (!Each.Var->hasLocalStorage() ||
         !isOnlyUsedAsIterator(*Each.Var, *In.At.Function->getBody())) &&
        mayChange(*Each.Var, *In.At.Body))
      return false;
  }
  if (llvm::any_of(Spoiled, IsMember) || Ranges.size() > 1 ||
      (Ranges.empty() && Outside.empty()) ||
      !(HasObjects || (Outside.size() > 1 && llvm::any_of(Compared, IsMember))))
    return false;

  Origin &Start = Origins[Class];
  if (!Ranges.empty()) {
    const auto [Range, IsEnd, IsReversed] = *Ranges[0]->Ends;
    const bool IsLocal = anySubStmt(*Range, [&](const Stmt &S) {
      return isa<DeclRefExpr>(S) && isInside(*cast<DeclRefExpr>(S).getDecl());
    });
    if (!namesOneSequence(*Range) || (IsLocal && !Outside.empty())) {
      Origins.erase(Class);
      return false;
    }
    Start.Array = parenthesized(In.copy(*Range));
    Start.Iterator =
        (IsReversed ? "std::rbegin(" : "std::begin(") + Start.Array + ")";
    if (IsReversed)
      Start.Last = lengthOfRange(Start.Array, Range->getType()) + " - 1";
  } else {
    const Source &First = *Outside[0];
    const std::string Stem = First.Var->getNameAsString();
    Start.Array = Start.Iterator = In.copy(*First.Spelling);
    if (mayChange(*First.Var, *In.At.Body))
      In.Before += "const auto " +
                   (Start.Array = Start.Iterator = In.fresh(Stem + "_start")) +
                   " = " + In.copy(*First.Spelling) + ";\n";
    if (const QualType Type = First.Spelling->getType(); Type->isRecordType()) {
      In.Before += "auto *const " + (Start.Array = In.fresh(Stem + "_data")) +
                   " = culoom::addressOf(" + Start.Iterator + ");\n";
      In.UsesRuntime = true;
      if (libraryClass(Type) == "std::reverse_iterator")
        Start.Last = "-1";
    }
  }
  for (const Source *Each : Outside)
    bindOutside(*Each, Start, Ranges.empty() && Each == Outside[0]);
  return true;
}

const Origin *Converter::originOf(const Expr &E) {
  const std::optional<unsigned> Own = sourceOf(E);
  const auto Found =
      Own ? Origins.find(Classes.findLeader(*Own)) : Origins.end();
  return Found == Origins.end() ? nullptr : &Found->second;
}

/// The new text of an expression that is no iterator.
std::string Converter::plain(const Expr &E) {
  rewrite(E);
  return In.copy(E);
}

static std::string sum(const std::string &Left, StringRef Op,
                       const std::string &Right) {
  if (Right == "0")
    return Left;
  return Left == "0" && Op == "+"
             ? Right
             : Left + " " + Op.str() + " " + parenthesized(Right);
}

/// How far the iterator \p Given is from its origin.
std::string Converter::distance(const Expr &Given) {
  const Expr &E = asWritten(Given);
  if (const VarDecl *Var = variableIn(E))
    return Names.lookup_or(Var, Var->getNameAsString());
  if (const std::optional<RangeEnd> Ends = rangeEndOf(E))
    return Ends->IsEnd
               ? lengthOfRange(originOf(E)->Array, Ends->Range->getType())
               : "0";
  const Operation Op = *operationIn(E);
  const Expr *Moved = movedBy(Op);
  const std::string From = distance(*Moved);
  if (Op.is({"x++", "x--"}, 1))
    return From + Op.Name.substr(1);
  if (Op.is({"++", "--"}, 1))
    return Op.Name + From;
  if (Op.Name == "=")
    return From + " = " + distance(*Op.Operands[1]);
  std::string Step = "1";
  if (Op.Operands.size() == 2) {
    const Expr &Amount = *Op.Operands[Moved == Op.Operands[0]];
    Step = plain(Amount);
    // An unsigned operand would make the whole distance unsigned.
    if (!Amount.IgnoreImplicit()->getType()->isSignedIntegerType())
      Step = "long(" + Step + ")";
  }
  if (Op.Name.ends_with('='))
    return From + " " + Op.Name + " " + Step;
  return sum(StringRef(From).contains('=') ? "(" + From + ")" : From,
             Op.Name == "+" || Op.Name == "next" ? "+" : "-", Step);
}

std::string Converter::element(const Expr &Iterator,
                               const std::string &Offset) {
  const Origin &Start = *originOf(Iterator);
  std::string Index = distance(Iterator);
  if (!Offset.empty())
    Index = sum(StringRef(Index).contains('=') ? "(" + Index + ")" : Index, "+",
                Offset);
  return Start.Array + "[" +
         (Start.Last.empty() ? Index : sum(Start.Last, "-", Index)) + "]";
}

bool Converter::rewriteDeclaration(const DeclStmt &S) {
  std::vector<std::string> Parts;
  bool IsConst = true;
  for (const Decl *Each : S.decls()) {
    const auto *Var = dyn_cast<VarDecl>(Each);
    if (!Var || elementOfIterator(Var->getType()).isNull() ||
        !Origins.contains(Classes.findLeader(numberOf({Var}))))
      return false;
    IsConst &= Var->getType().isConstQualified();
  }
  for (const Decl *Each : S.decls())
    Parts.push_back(cast<VarDecl>(Each)->getNameAsString() + " = " +
                    (isSingular(*cast<VarDecl>(Each))
                         ? "0"
                         : distance(*cast<VarDecl>(Each)->getInit())));
  In.Text.replace(S.getSourceRange(), std::string(IsConst ? "const " : "") +
                                          "long " + llvm::join(Parts, ", ") +
                                          ";");
  return true;
}

/// Returns whether \p E is an operation on converted iterators, or one itself.
bool Converter::rewriteUse(const Expr &E) {
  const auto Replace = [&](const std::string &Text) {
    In.Text.replace(E.getSourceRange(), Text);
    return true;
  };
  if (const auto *Member = dyn_cast<MemberExpr>(&E);
      Member && Member->isArrow()) {
    const Expr *Base = &asWritten(*Member->getBase());
    if (const auto *Arrow = dyn_cast<CXXOperatorCallExpr>(Base);
        Arrow && Arrow->getOperator() == OO_Arrow)
      Base = Arrow->getArg(0);
    if (!originOf(*Base))
      return false;
    // An instantiation doesn't know where its `->` is.
    const SourceLocation Name = Member->hasQualifier()
                                    ? Member->getQualifierLoc().getBeginLoc()
                                    : Member->getMemberLoc();
    return Replace(element(*Base) + "." + In.Text.copy({Name, E.getEndLoc()}));
  }
  const std::optional<Operation> Op = operationIn(E);
  if (Op && !Op->Operands.empty() && originOf(*Op->Operands[0])) {
    const Expr &First = *Op->Operands[0];
    if (Op->is({"*"}, 1))
      return Replace(element(First));
    if (Op->is({"[]"}, 2))
      return Replace(element(
          First,
          Op->Operands[1]->IgnoreImplicit()->getType()->isSignedIntegerType()
              ? plain(*Op->Operands[1])
              : "long(" + plain(*Op->Operands[1]) + ")"));
    if (Op->is({"advance"}, 2))
      return Replace(distance(First) + " += " + plain(*Op->Operands[1]));
    if (relatesIterators(*Op)) {
      const std::string Left = distance(First),
                        Right = distance(*Op->Operands[1]);
      if (Op->Name == "-" || Op->Name == "distance")
        return Replace("long(" +
                       (Op->Name == "-"
                            ? sum(parenthesized(Left), "-", Right)
                            : sum(parenthesized(Right), "-", Left)) +
                       ")");
      return Replace(parenthesized(Left) + " " + Op->Name + " " +
                     parenthesized(Right));
    }
  }
  if (!originOf(E))
    return false;
  const Stmt *User = Parents.getParent(&E);
  while (isa_and_nonnull<ParenExpr, FullExpr, ImplicitCastExpr>(User))
    User = Parents.getParent(User);
  const auto *Comma = dyn_cast_or_null<BinaryOperator>(User);
  const auto *Cast = dyn_cast_or_null<CastExpr>(User);
  if (!isa<Expr, DeclStmt, ReturnStmt, IfStmt>(User) ||
      (Comma && Comma->isCommaOp()) ||
      (Cast && Cast->getCastKind() == CK_ToVoid) ||
      (isa<IfStmt>(User) && !isPure(E)))
    return Replace(distance(E));
  // Whatever else gets an iterator needs a real one.
  if (isPure(E) && !anySubStmt(E, [&](const Stmt &S) {
        return isa<DeclRefExpr>(S) && originOf(cast<Expr>(S)) &&
               Names.lookup(variableIn(cast<Expr>(S))) != "0";
      }))
    return false;
  const std::optional<std::string> Type =
      In.spell(E.getType().getUnqualifiedType());
  const std::string Moved = sum(originOf(E)->Iterator, "+", distance(E));
  return Replace(E.getType()->isRecordType() && Type ? *Type + "(" + Moved + ")"
                                                     : "(" + Moved + ")");
}

void Converter::rewrite(const Stmt &S) {
  if (const auto *Range = dyn_cast<CXXForRangeStmt>(&S)) {
    rewrite(*Range->getRangeInit());
    return rewrite(*Range->getBody());
  }
  if (const auto *Lambda = dyn_cast<LambdaExpr>(&S))
    return rewrite(*Lambda->getBody());
  if (isa<DeclStmt>(S) ? rewriteDeclaration(cast<DeclStmt>(S))
                       : isa<Expr>(S) && &asWritten(cast<Expr>(S)) == &S &&
                             rewriteUse(cast<Expr>(S)))
    return;
  for (const Stmt *Child : S.children())
    if (Child)
      rewrite(*Child);
}

bool Converter::run() {
  collect(*In.At.Body);
  for (const unsigned Each : llvm::seq<unsigned>(All.size()))
    if (Classes.findLeader(Each) == Each)
      chooseOrigin(Each);
  if (Origins.empty())
    return false;
  const std::string Old = In.copy(*In.At.Body);
  rewrite(*In.At.Body);
  return In.copy(*In.At.Body) != Old;
}

bool culoom::lowerIterators(Lowering &In) {
  return !In.D.IsOnDeclaration && Converter(In).run();
}
