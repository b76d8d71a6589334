//===- BuildCall.cpp - Calls ----------------------------------------------===//
//
// A function of the user's is inlined into the model. A library's is trusted to
// touch only its arguments, if it has a device version and takes no pointer.
//
//===----------------------------------------------------------------------===//

#include "Builder.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace clang;
using namespace culoom;

static constexpr unsigned MaxCallDepth = 32;

/// The functions of <cmath> and <cstdlib> that nvcc has for the device.
static bool isMathName(StringRef Name) {
  static const llvm::StringSet<> Known = {
      "abs",       "labs",      "llabs",    "acos",
      "acosh",     "asin",      "asinh",    "atan",
      "atan2",     "atanh",     "cbrt",     "ceil",
      "copysign",  "cos",       "cosh",     "erf",
      "erfc",      "exp",       "exp10",    "exp2",
      "expm1",     "fabs",      "fdim",     "floor",
      "fma",       "fmax",      "fmin",     "fmod",
      "hypot",     "ilogb",     "isfinite", "isinf",
      "isnan",     "ldexp",     "lgamma",   "llrint",
      "llround",   "log",       "log10",    "log1p",
      "log2",      "logb",      "lrint",    "lround",
      "nearbyint", "nextafter", "pow",      "remainder",
      "rint",      "round",     "scalbn",   "signbit",
      "sin",       "sinh",      "sqrt",     "tan",
      "tanh",      "tgamma",    "trunc",    "rsqrt",
      "min",       "max",       "clamp",    "sinpi",
      "cospi",     "erfinv",    "normcdf",  "__builtin_expect"};
  return Known.contains(Name) ||
         (Name.ends_with("f") && Known.contains(Name.drop_back()));
}

static bool isEffectName(StringRef Name) {
  return Name.contains("print") || Name.contains("scanf") ||
         llvm::is_contained({"puts", "fputs", "putchar", "fputc", "fwrite",
                             "fread", "fflush", "rand", "drand48", "random",
                             "exit", "abort", "clock", "time", "malloc", "free",
                             "operator<<", "operator>>"},
                            Name);
}

std::optional<Value> Builder::mathCall(const CallExpr &Call) {
  const FunctionDecl &Callee = *Call.getDirectCallee();
  if (!Callee.getIdentifier() || !isMathName(Callee.getName()) ||
      !(Callee.isInStdNamespace() ||
        Callee.getDeclContext()->getRedeclContext()->isTranslationUnit()) ||
      !llvm::all_of(Call.arguments(), [](const Expr *Argument) {
        return Argument->getType()->isArithmeticType();
      }))
    return std::nullopt;
  const StringRef Name = Callee.getName();
  const QualType Type = Call.getType();
  const bool Chooses = Name == "min" || Name == "max" || Name == "clamp";
  if (Chooses && Callee.isInStdNamespace())
    R.Calls.insert(&Call);

  std::vector<Poly> Operands;
  std::string Text;
  bool AreIntegers = limitsOf(Type).has_value();
  for (const Expr *Argument : Call.arguments()) {
    Operands.push_back(value(Argument).Number);
    AreIntegers &= Context.hasSameUnqualifiedType(Argument->getType(), Type);
    Text +=
        (Text.empty() ? "" : ", ") +
        operandText(Operands.size() - 1, Operands.back(), Argument->getType());
  }
  if (Name == "__builtin_expect")
    return Value{Operands[0]};
  if (AreIntegers && (Chooses || Name.ends_with("abs"))) {
    for (Poly &Operand : Operands)
      Operand = forComparison(Operand);
    if (Name == "clamp")
      return Value{Math.min(Math.max(Operands[0], Operands[1]), Operands[2])};
    return Value{Name == "min"   ? Math.min(Operands[0], Operands[1])
                 : Name == "max" ? Math.max(Operands[0], Operands[1])
                                 : Math.max(Operands[0], -Operands[0])};
  }
  const std::string Spelled = !Callee.isInStdNamespace() ? "::" + Name.str()
                              : !Chooses                 ? "std::" + Name.str()
                              : Name == "min"            ? "culoom::lesser"
                              : Name == "max"            ? "culoom::greater"
                                                         : "culoom::clamped";
  return Value{foreign(Spelled + "(" + Text + ")", Operands, Type)};
}

/// `v[i]` and `v.size()` of a standard container with contiguous elements.
std::optional<Place> Builder::containerCall(const CallExpr &Call,
                                            const Expr *Object) {
  const auto *Class = dyn_cast_or_null<ClassTemplateSpecializationDecl>(
      Object->getType()->getAsCXXRecordDecl());
  if (!Class || !Class->isInStdNamespace() ||
      !llvm::is_contained({"vector", "array", "span"}, Class->getName()) ||
      (Class->getName() == "vector" &&
       Class->getTemplateArgs()[0].getAsType()->isBooleanType()))
    return std::nullopt;
  const FunctionDecl &Callee = *Call.getDirectCallee();
  const bool IsSubscript = Callee.getOverloadedOperator() == OO_Subscript &&
                           isa<CXXOperatorCallExpr>(Call);
  if (!IsSubscript && Callee.getNameAsString() != "size")
    return std::nullopt;

  const Expr *Name = Object->IgnoreParenImpCasts();
  const std::optional<std::string> Key = keyOf(*Name);
  if (!Key) {
    unsupported(*Object, "a container that isn't a variable from outside",
                "keep the elements in one flat container");
    return Place();
  }
  if (!IsSubscript) {
    Variable &Size = captureAs(Call, *Key + "()", spell(*Name) + ".size");
    Size.Type = Context.getSizeType();
    Size.Precondition = preconditionOf(*Name);
    Place Result;
    Result.Temporary = load({&Size}, Call);
    return Result;
  }
  Variable *Array = container(*Object);
  Array->Element = Call.getType();
  return element({0, Array}, value(Call.getArg(1)).Number, Call);
}

Place Builder::call(const CallExpr &Call) {
  if (const std::optional<Place> Own =
          R.IsKernel ? kernelCall(Call) : std::nullopt)
    return *Own;
  const FunctionDecl *Callee = Call.getDirectCallee();
  if (!Callee || isa<CUDAKernelCallExpr>(Call)) {
    unsupported(Call, Callee ? "a kernel launch" : "a call through a pointer",
                "call a function by its name");
    return {};
  }
  if (Callee->getNameAsString() == "__assert_fail")
    return {};
  if (Place Result; isLibrary(*Callee))
    if (const std::optional<Value> Computed = mathCall(Call)) {
      Result.Temporary = *Computed;
      return Result;
    }

  ArrayRef<const Expr *> Arguments(Call.getArgs(), Call.getNumArgs());
  const Expr *Object = nullptr;
  const auto *Method = dyn_cast<CXXMethodDecl>(Callee);
  if (const auto *Member = dyn_cast<CXXMemberCallExpr>(&Call))
    Object = Member->getImplicitObjectArgument();
  else if (Method && isa<CXXOperatorCallExpr>(Call))
    Object = Arguments.consume_front();
  if (Object)
    if (std::optional<Place> Result = containerCall(Call, Object))
      return *Result;

  if (Method && Method->isTrivial() && Arguments.size() == 1) {
    const Value Copied = value(Arguments[0]);
    const Place Into = place(Object);
    store(Into, Copied, Object, &Call);
    return Into;
  }
  const std::string Name = Callee->getNameAsString();
  if (isLibrary(*Callee) && isEffectName(Name) &&
      !(Callee->isOverloadedOperator() && isDeviceCallable(*Callee))) {
    refuse(Diag::InputOutput, Call.getExprLoc(), {Name});
    return {};
  }
  if (!R.IsKernel && !isDeviceCallable(*Callee) &&
      (isLibrary(*Callee) || Method || !Callee->getIdentifier()) &&
      (isLibrary(*Callee) || Callee->hasBody()))
    refuse(Diag::HostOnlyCall, Call.getExprLoc(),
           {Name, isLibrary(*Callee)
                      ? "call it before the loop, or write out what it does"
                      : "mark it __host__ __device__, or make it a plain "
                        "function"});

  Place This;
  if (Object && isa<CXXThisExpr>(Object->IgnoreParenImpCasts()) &&
      !Frames.empty())
    This = Frames.back().This;
  else if (Object && Object->getType()->isPointerType())
    This = element(value(Object), 0, Call);
  else if (Object)
    This = lend(place(Object), *Object);
  if (!isLibrary(*Callee))
    R.Calls.insert(&Call);
  return invoke(*Callee, This, Object, Arguments, Call);
}

Value Builder::construct(const CXXConstructExpr &Construct) {
  const CXXConstructorDecl &Callee = *Construct.getConstructor();
  const ArrayRef<const Expr *> Arguments(Construct.getArgs(),
                                         Construct.getNumArgs());
  if (Callee.isTrivial())
    return Arguments.empty() ? Value{unknown(Construct.getType())}
                             : value(Arguments[0]);
  if (!R.IsKernel && !isDeviceCallable(Callee))
    refuse(Diag::HostOnlyCall, Construct.getExprLoc(),
           {Callee.getNameAsString(),
            "use a type whose constructor is __host__ __device__"});
  invoke(Callee, {}, nullptr, Arguments, Construct);
  return {unknown(Construct.getType())};
}

Place Builder::opaqueCall(const FunctionDecl &Callee, const Place &This,
                          const Expr *Object, ArrayRef<const Expr *> Arguments,
                          const Expr &E) {
  Place Result;
  Result.Temporary = {unknown(E.getType())};
  std::optional<Place> Changed;
  const auto Pass = [&](const Place &At, const Expr &Argument, bool MayChange) {
    const QualType Type = Argument.getType();
    const RecordDecl *Record = Type->getAsRecordDecl();
    if (!R.IsKernel &&
        (Type->isPointerType() || (Record && holdsPointer(*Record))))
      unsupported(Argument, "passing a pointer or a view to a library",
                  "subscript a plain pointer in the loop");
    // An assignment doesn't look at what it replaces.
    if (&Argument != Object || Callee.getOverloadedOperator() != OO_Equal)
      load(At, Argument);
    if (MayChange) {
      store(At, {unknown(Type)}, &Argument, &E);
      Changed = At;
    }
  };
  for (const auto [Argument, Parameter] :
       llvm::zip(Arguments, Callee.parameters())) {
    const QualType Type = Parameter->getType();
    Pass(place(Argument), *Argument,
         Type->isLValueReferenceType() &&
             !Type->getPointeeType().isConstQualified());
  }
  if (Object)
    Pass(This, *Object, !llvm::cast<CXXMethodDecl>(Callee).isConst());
  if (!E.isGLValue() || E.getType().isConstQualified())
    return Result;
  if (!Changed || !Context.hasSameUnqualifiedType(
                      E.getType(), (Object ? Object : Arguments[0])->getType()))
    unsupported(E, "a library function that returns a reference",
                "use a plain array");
  return Changed.value_or(Result);
}

Place Builder::invoke(const FunctionDecl &Callee, const Place &This,
                      const Expr *Object, ArrayRef<const Expr *> Arguments,
                      const Expr &E) {
  if (Refusal)
    return {};
  if (Callee.isVariadic())
    unsupported(E, "a variadic function", "give it fixed parameters");
  if (isLibrary(Callee))
    return opaqueCall(Callee, This, Object, Arguments, E);
  const FunctionDecl *Definition = nullptr;
  const Stmt *Body = Callee.getBody(Definition);
  if (!Body)
    refuse(Diag::UnseenCall, E.getExprLoc(), {Callee.getNameAsString()});
  else if (const auto *Method = dyn_cast<CXXMethodDecl>(Definition);
           Method && Method->isVirtual())
    unsupported(E, "a virtual call", "call a plain function");
  else if (Frames.size() >= MaxCallDepth ||
           llvm::any_of(Frames, [&](const Frame &Open) {
             return Open.Callee == Definition;
           }))
    unsupported(E, "recursion", "write it as a loop");
  if (Refusal)
    return {};
  R.Inlined.insert(Definition);

  std::vector<Place> Passed;
  for (const auto [Argument, Parameter] :
       llvm::zip(Arguments, Definition->parameters())) {
    Place &Each = Passed.emplace_back();
    if (Parameter->getType()->isReferenceType())
      Each = lend(place(Argument), *Argument);
    else
      Each.Temporary = value(Argument);
  }
  const std::string Key = (Frames.empty() ? "" : Frames.back().Key) + "/" +
                          std::to_string(E.getID(Context));
  Frames.push_back({Definition, Key, Loops.size(), This, &E});
  const llvm::SaveAndRestore OwnLoops(Breakable, {});
  const llvm::SaveAndRestore Unseeded(SeededMentions, {});
  const Poly Guard = Now.Guard;
  for (const auto [Each, Parameter] :
       llvm::zip(Passed, Definition->parameters()))
    initialize(*Parameter, &Each, nullptr);
  if (const auto *Constructor = dyn_cast<CXXConstructorDecl>(Definition))
    for (const CXXCtorInitializer *Each : Constructor->inits())
      value(Each->getInit());
  statement(Body);

  const Frame Done = std::move(Frames.back());
  Frames.pop_back();
  if (Done.Returned)
    merge(Done.Returned->Guard, *Done.Returned);
  Now.Guard = Guard;
  Now.Scalars.remove_if([&](const auto &Entry) {
    return StringRef(Keys[Entry.first]).starts_with(Key + "#");
  });
  Place Result = Done.Result;
  Result.ThroughReference = true;
  if (!Done.Returned)
    Result.Temporary = {unknown(E.getType())};
  return Result;
}

void Builder::leave(const ReturnStmt &Return) {
  if (Frames.empty())
    return refuse(Diag::LeavesRegion, Return.getBeginLoc(), {"return"});
  const QualType Type = Frames.back().Callee->getReturnType();
  const auto *Body = dyn_cast<CompoundStmt>(Frames.back().Callee->getBody());
  const bool IsOnlyReturn =
      !Frames.back().Returned && Body && Body->body_back() == &Return;
  const bool NamesPlace =
      Type->isReferenceType() && (!Type->getPointeeType().isConstQualified() ||
                                  (isGrid() && IsOnlyReturn));
  Place Given;
  if (const Expr *E = Return.getRetValue(); E && NamesPlace)
    Given = place(E);
  else if (E)
    Given.Temporary = value(E);

  Frame &Open = Frames.back();
  const bool InLoop = Loops.size() > Open.LoopDepth;
  if (NamesPlace && (InLoop || Open.Returned))
    unsupported(Return, "a function that returns one of several references",
                "return an index");
  if (InLoop) {
    // The function's loops end here, and what they assign is unknown outside.
    for (Loop *L : Breakable)
      if (L) {
        L->Break = &Return;
        L->EndsVaguely |= endsVaguely(*L);
      }

    const Loop *Outermost = Loops[Open.LoopDepth];
    const llvm::SaveAndRestore Outside(Loops, Outermost->Outer);
    forget(Outermost->Source);
    Given.Temporary = {unknown(Type.getNonReferenceType())};
    Now.Guard = Math.both(Outermost->Guard, unknown(Context.BoolTy));
  }
  if (Open.Returned) {
    Given.Temporary = merge(Open.Returned->Guard, Open.Result.Temporary,
                            Given.Temporary, Type.getNonReferenceType());
    merge(Open.Returned->Guard, *Open.Returned);
  }
  Open.Result = Given;
  Open.Returned = Now;
  Now.Guard = 0;
}
