//===- Memberwise.cpp - Reductions by a class's operators -----------------===//
//
//   total = total + v;   total += v;   box = merge(box, other);
//
// Symbolic execution of the operation on two objects whose numbers are symbols.
// It is associative and commutative if each number of the result is the same
// number of both operands, joined by one of `+ * & | ^`, fmin, fmax, or an
// integer's minimum or maximum. Loops with constant bounds are unrolled.
//
//===----------------------------------------------------------------------===//

#include "Patterns.h"
#include "culoom/Syntax/Syntax.h"
#include "llvm/Support/SaveAndRestore.h"
#include <deque>
#include <map>

using namespace clang;
using namespace culoom;
using namespace culoom::reductions;

namespace {

/// What a number holds.
struct Term {
  enum Kind { Unknown, Constant, Left, Right, Joined };

  Kind Is = Unknown;
  /// The constant, or which of the operands' numbers is meant.
  int64_t Number = 0;
};

/// A number, or the bases and members or the elements of an aggregate.
struct Object {
  Term Held = {};
  std::vector<Object> Parts = {};
};

class Interpreter {
public:
  explicit Interpreter(const ASTContext &Context) : Context(Context) {}

  /// Whether \p Call joins its two operands member by member. The result is in
  /// the first operand, or else is returned.
  bool joins(const CallExpr &Call, QualType Type, bool IsInPlace) {
    int64_t Lefts = 0, Rights = 0;
    Object &Left = make(Type), &Right = make(Type);
    forEachNumber(Left, [&](Term &Each) { Each = {Term::Left, Lefts++}; });
    forEachNumber(Right, [&](Term &Each) { Each = {Term::Right, Rights++}; });
    const Object OldLeft = Left, OldRight = Right;
    const FunctionDecl &Callee = *Call.getDirectCallee();
    const bool HasObject =
        isa<CXXMethodDecl>(Callee) && Callee.getNumParams() == 1;
    // A function object has no state, or the interpreter fails on reading it.
    Object &Returned = HasObject ? invoke(Callee, &Left, {&Right})
                                 : invoke(Callee, nullptr, {&Left, &Right});
    int64_t Next = 0;
    forEachNumber(IsInPlace ? Left : Returned, [&](Term &Each) {
      HasFailed |= Each.Is != Term::Joined || Each.Number != Next++;
    });
    return !HasFailed && Next == Lefts && Lefts > 0 &&
           isSame(Right, OldRight) && (IsInPlace || isSame(Left, OldLeft));
  }

private:
  static constexpr unsigned MaxSteps = 4000, MaxDepth = 16;

  struct Frame {
    Object *This = nullptr, *Result = nullptr;
    std::map<const ValueDecl *, Object *> Locals = {};
    bool HasReturned = false;
    unsigned Depth = 0;
  };

  static void forEachNumber(Object &Whole,
                            llvm::function_ref<void(Term &)> Visit) {
    if (Whole.Parts.empty())
      Visit(Whole.Held);
    for (Object &Each : Whole.Parts)
      forEachNumber(Each, Visit);
  }

  static bool isSame(const Object &Own, const Object &Other) {
    return Own.Held.Is == Other.Held.Is &&
           Own.Held.Number == Other.Held.Number &&
           llvm::equal(Own.Parts, Other.Parts, isSame);
  }

  /// In place, since references may lead into \p Into.
  void assign(Object &Into, const Object &From) {
    HasFailed |= Into.Parts.size() != From.Parts.size();
    Into.Held = From.Held;
    for (const auto &[Own, Other] : llvm::zip(Into.Parts, From.Parts))
      assign(Own, Other);
  }

  Object &fail() {
    HasFailed = true;
    return Storage.emplace_back();
  }
  bool mayGoOn() { return !(HasFailed |= ++Steps > MaxSteps); }

  Object shapeOf(QualType Type) {
    Object Made;
    if (!mayGoOn())
      return Made;
    if (const ConstantArrayType *Array = Context.getAsConstantArrayType(Type)) {
      for (uint64_t Index = 0; Index < Array->getZExtSize() && !HasFailed;
           ++Index)
        Made.Parts.push_back(shapeOf(Array->getElementType()));
    } else if (const CXXRecordDecl *Class = Type->getAsCXXRecordDecl();
               Class && !Class->isUnion()) {
      for (const CXXBaseSpecifier &Base : Class->bases())
        Made.Parts.push_back(shapeOf(Base.getType()));
      for (const FieldDecl *Field : Class->fields()) {
        HasFailed |= Field->isBitField();
        Made.Parts.push_back(shapeOf(Field->getType()));
      }
    } else {
      HasFailed |= !isPlainNumber(Type) || Type->isBooleanType();
    }
    return Made;
  }
  Object &make(QualType Type) { return Storage.emplace_back(shapeOf(Type)); }
  Object &number(Term Held) { return Storage.emplace_back(Object{Held}); }
  Object &part(Object &Whole, int64_t Index) {
    return Index >= 0 && size_t(Index) < Whole.Parts.size() ? Whole.Parts[Index]
                                                            : fail();
  }
  Object &member(Object &Whole, const FieldDecl &Field) {
    return part(Whole, cast<CXXRecordDecl>(Field.getParent())->getNumBases() +
                           Field.getFieldIndex());
  }
  Object &base(Object &Whole, const CXXRecordDecl &Class, const Type *Wanted) {
    return part(Whole,
                llvm::find_if(Class.bases(), [&](const CXXBaseSpecifier &Each) {
                  return Each.getType()->getAsCXXRecordDecl() ==
                         Wanted->getAsCXXRecordDecl();
                }) - Class.bases_begin());
  }
  Object &element(Object &Array, const Expr *Index) {
    const Term At = evaluate(Index).Held;
    return At.Is == Term::Constant ? part(Array, At.Number) : fail();
  }

  static Term join(Term Own, Term Other) {
    const bool AreBoth = Own.Number == Other.Number &&
                         ((Own.Is == Term::Left && Other.Is == Term::Right) ||
                          (Own.Is == Term::Right && Other.Is == Term::Left));
    return AreBoth ? Term{Term::Joined, Own.Number} : Term();
  }

  static Term apply(BinaryOperatorKind Op, Term Own, Term Other) {
    if (Own.Is != Term::Constant || Other.Is != Term::Constant)
      return llvm::is_contained({BO_Add, BO_Mul, BO_And, BO_Or, BO_Xor}, Op)
                 ? join(Own, Other)
                 : Term();
    const std::map<BinaryOperatorKind, int64_t> Results{
        {BO_Add, Own.Number + Other.Number},
        {BO_Sub, Own.Number - Other.Number},
        {BO_Mul, Own.Number * Other.Number},
        {BO_LT, Own.Number < Other.Number},
        {BO_LE, Own.Number <= Other.Number},
        {BO_NE, Own.Number != Other.Number}};
    return Results.contains(Op) ? constant(Results.at(Op)) : Term();
  }

  /// Counters stay within what every integer type holds, so none wraps.
  static Term constant(int64_t Value) {
    return Value >= 0 && Value <= INT8_MAX ? Term{Term::Constant, Value}
                                           : Term();
  }

  Object &invoke(const FunctionDecl &Callee, Object *This,
                 ArrayRef<Object *> Arguments) {
    const FunctionDecl *Definition = nullptr;
    const Stmt *Body = Callee.getBody(Definition);
    if (!Body || isLibrary(Callee) ||
        Arguments.size() != Callee.getNumParams() || Now.Depth == MaxDepth ||
        (isa<CXXMethodDecl>(Callee) && cast<CXXMethodDecl>(Callee).isVirtual()))
      return fail();
    const llvm::SaveAndRestore Own(Now, {.This = This, .Depth = Now.Depth + 1});
    for (const auto [Parameter, Argument] :
         llvm::zip(Definition->parameters(), Arguments))
      bind(*Parameter, *Argument);
    if (const auto *Constructor = dyn_cast<CXXConstructorDecl>(Definition))
      for (const CXXCtorInitializer *Each : Constructor->inits())
        assign(
            Each->isDelegatingInitializer() ? *This
            : Each->isBaseInitializer()
                ? base(*This, *Constructor->getParent(), Each->getBaseClass())
            : Each->isMemberInitializer() ? member(*This, *Each->getMember())
                                          : fail(),
            evaluate(Each->getInit()));
    execute(Body);
    return Now.Result ? *Now.Result : number({});
  }

  void bind(const VarDecl &Var, Object &Given) {
    Now.Locals[&Var] = Var.getType()->isReferenceType()
                           ? &Given
                           : &Storage.emplace_back(Given);
  }

  void execute(const Stmt *S) {
    if (!S || isa<NullStmt>(S) || Now.HasReturned || !mayGoOn())
      return;
    if (isa<CompoundStmt>(S)) {
      for (const Stmt *Child : S->children())
        execute(Child);
    } else if (const auto *Return = dyn_cast<ReturnStmt>(S)) {
      Now.Result =
          Return->getRetValue() ? &evaluate(Return->getRetValue()) : nullptr;
      Now.HasReturned = true;
    } else if (const auto *Declarations = dyn_cast<DeclStmt>(S)) {
      for (const Decl *Each : Declarations->decls())
        if (const auto *Var = dyn_cast<VarDecl>(Each))
          bind(*Var, !Var->hasLocalStorage() ? fail()
                     : Var->hasInit()        ? evaluate(Var->getInit())
                                             : make(Var->getType()));
    } else if (const auto *For = dyn_cast<ForStmt>(S); For && For->getCond()) {
      for (execute(For->getInit()); !Now.HasReturned && mayGoOn();
           execute(For->getInc())) {
        const Term Test = evaluate(For->getCond()).Held;
        HasFailed |= Test.Is != Term::Constant;
        if (!Test.Number)
          break;
        execute(For->getBody());
      }
    } else if (const auto *E = dyn_cast<Expr>(S)) {
      evaluate(E);
    } else {
      fail();
    }
  }

  std::vector<Object *> evaluateAll(ArrayRef<const Expr *> Arguments) {
    std::vector<Object *> All;
    for (const Expr *Each : Arguments)
      All.push_back(&evaluate(Each));
    return All;
  }

  Object &call(const CallExpr &Call) {
    const FunctionDecl *Callee = Call.getDirectCallee();
    if (!Callee)
      return fail();
    const auto [Receiver, Given] = operandsOf(Call);
    Object *This = Receiver ? &evaluate(Receiver) : nullptr;
    if (This && Callee->getOverloadedOperator() == OO_Subscript &&
        libraryClass(Receiver->getType()) == "std::array")
      return element(part(*This, 0), Given[0]);
    const std::vector<Object *> Arguments = evaluateAll(Given);
    if (This && Callee->isTrivial() && Arguments.size() == 1) {
      assign(*This, *Arguments[0]);
      return *This;
    }
    const StringRef Name = libraryName(Call);
    if (Arguments.size() == 2 &&
        (llvm::is_contained({"fmin", "fmax", "fminf", "fmaxf"}, Name) ||
         ((Name == "min" || Name == "max") && Call.getType()->isIntegerType())))
      return number(join(Arguments[0]->Held, Arguments[1]->Held));
    return invoke(*Callee, This, Arguments);
  }

  Object &convert(const CastExpr &Cast) {
    Object *Own = &evaluate(Cast.getSubExpr());
    const QualType From = Cast.getSubExpr()->getType();
    switch (Cast.getCastKind()) {
    case CK_LValueToRValue:
      return Storage.emplace_back(*Own);
    case CK_DerivedToBase:
    case CK_UncheckedDerivedToBase: {
      const CXXRecordDecl *Class = From->isPointerType()
                                       ? From->getPointeeCXXRecordDecl()
                                       : From->getAsCXXRecordDecl();
      for (const CXXBaseSpecifier *Each : Cast.path()) {
        Own = &base(*Own, *Class, Each->getType().getTypePtr());
        Class = Each->getType()->getAsCXXRecordDecl();
      }
      return *Own;
    }
    case CK_NoOp:
    case CK_ArrayToPointerDecay:
    case CK_ConstructorConversion:
    case CK_ToVoid:
      return *Own;
    default:
      return Own->Held.Is == Term::Constant &&
                     Cast.getCastKind() == CK_IntegralCast
                 ? *Own
                 : number({});
    }
  }

  Object &binary(const BinaryOperator &Op) {
    if (Op.isLogicalOp())
      return fail();
    if (Op.isCommaOp()) {
      evaluate(Op.getLHS());
      return evaluate(Op.getRHS());
    }
    const Object &Right = evaluate(Op.getRHS());
    Object &Left = evaluate(Op.getLHS());
    if (Op.getLHS()->getType()->isPointerType() ||
        Op.getRHS()->getType()->isPointerType())
      return fail();
    if (!Op.isAssignmentOp())
      return number(apply(Op.getOpcode(), Left.Held, Right.Held));
    Left.Held =
        Op.getOpcode() == BO_Assign ? Right.Held
        : Context.hasSameUnqualifiedType(Op.getType(),
                                         Op.getRHS()->getType()) ||
                Left.Held.Is == Term::Constant
            ? apply(BinaryOperator::getOpForCompoundAssignment(Op.getOpcode()),
                    Left.Held, Right.Held)
            : Term();
    return Left;
  }

  /// An lvalue gives the object itself, and `this` the object that it points
  /// to.
  Object &evaluate(const Expr *E) {
    E = E->IgnoreParens();
    if (!mayGoOn())
      return fail();
    if (const std::optional<llvm::APSInt> Known =
            E->getIntegerConstantExpr(Context))
      return number(constant(Known->tryExtValue().value_or(-1)));
    if (isa<FloatingLiteral, ImplicitValueInitExpr, CXXScalarValueInitExpr>(E))
      return make(E->getType());
    if (isa<CXXThisExpr>(E))
      return Now.This ? *Now.This : fail();
    if (const auto *Name = dyn_cast<DeclRefExpr>(E))
      return Now.Locals.contains(Name->getDecl()) ? *Now.Locals[Name->getDecl()]
                                                  : fail();
    if (const auto *Member = dyn_cast<MemberExpr>(E);
        Member && isa<FieldDecl>(Member->getMemberDecl()))
      return member(evaluate(Member->getBase()),
                    *cast<FieldDecl>(Member->getMemberDecl()));
    if (const auto *Subscript = dyn_cast<ArraySubscriptExpr>(E))
      return element(evaluate(Subscript->getBase()), Subscript->getIdx());
    if (const auto *Cast = dyn_cast<CastExpr>(E))
      return convert(*Cast);
    if (const auto *Op = dyn_cast<BinaryOperator>(E))
      return binary(*Op);
    if (const auto *Op = dyn_cast<UnaryOperator>(E)) {
      Object &Own = evaluate(Op->getSubExpr());
      if (Op->getOpcode() == UO_Deref &&
          isa<CXXThisExpr>(Op->getSubExpr()->IgnoreParens()))
        return Own;
      if (!Op->isIncrementOp())
        return fail();
      Object &Old = Storage.emplace_back(Own);
      Own.Held = apply(BO_Add, Own.Held, constant(1));
      return Op->isPrefix() ? Own : Old;
    }
    if (const auto *Call = dyn_cast<CallExpr>(E))
      return call(*Call);
    if (const auto *Construct = dyn_cast<CXXConstructExpr>(E)) {
      const std::vector<Object *> Arguments =
          evaluateAll({Construct->getArgs(), Construct->getNumArgs()});
      Object &Made = make(E->getType());
      if (E->getType()->isArrayType())
        return fail();
      if (!Construct->getConstructor()->isTrivial())
        invoke(*Construct->getConstructor(), &Made, Arguments);
      else if (!Arguments.empty())
        assign(Made, *Arguments[0]);
      return Made;
    }
    if (const auto *List = dyn_cast<InitListExpr>(E)) {
      Object &Made = make(E->getType());
      for (const auto [Index, Each] : llvm::enumerate(List->inits()))
        assign(Made.Parts.empty() || List->isTransparent()
                   ? Made
                   : part(Made, int64_t(Index)),
               evaluate(Each));
      return Made;
    }
    if (const auto *Default = dyn_cast<CXXDefaultArgExpr>(E))
      return evaluate(Default->getExpr());
    // Whatever it gives is overwritten, or else the proof fails.
    if (const auto *Default = dyn_cast<CXXDefaultInitExpr>(E))
      return Default->getExpr()->HasSideEffects(Context)
                 ? evaluate(Default->getExpr())
                 : make(E->getType());
    if (isa<FullExpr, MaterializeTemporaryExpr>(E))
      return evaluate(cast<Expr>(*E->child_begin()));
    return fail();
  }

  const ASTContext &Context;
  std::deque<Object> Storage;
  Frame Now;
  unsigned Steps = 0;
  bool HasFailed = false;
};

} // namespace

bool reductions::isMemberwise(const CallExpr &Call, QualType Type,
                              bool IsInPlace, const ASTContext &Context) {
  return Type->isRecordType() && Call.getDirectCallee() &&
         Interpreter(Context).joins(Call, Type, IsInPlace);
}
