//===- LibraryModels.cpp - The table of library calls ---------------------===//

#include "Library/LibraryModels.h"
#include "Library/AlgorithmModels.h"
#include "Library/ContainerModels.h"
#include "Library/MathModels.h"
#include "Library/UtilityModels.h"
#include "culoom/Syntax/Syntax.h"

using namespace clang;
using namespace culoom;
using namespace culoom::build;

namespace {

/// A function or a family of functions that the builder knows.
struct LibraryModel {
  enum Kind {
    Method,   ///< A method of any class.
    Function, ///< Any library function, wherever the call stands.
    Statement ///< A call that becomes a loop, and must be a whole statement.
  };
  enum Scope { AnyScope, Std, Global };
  static constexpr int AnyCount = -1;

  Kind Is;
  Scope In;
  /// Empty if the model itself checks the name.
  llvm::StringLiteral Name;
  int Arguments;
  /// Returns nothing, before any effect, to pass the call to the next entry.
  std::optional<LValue> (*Evaluate)(const EvaluatorPart &, const LibraryCall &);

  bool matches(const LibraryCall &Site) const {
    const FunctionDecl &Callee = *Site.Call.getDirectCallee();
    return (Name.empty() || Name == Site.name()) &&
           (Arguments == AnyCount ||
            Arguments == int(Site.Call.getNumArgs())) &&
           (In != Std || Callee.isInStdNamespace()) &&
           (In != Global ||
            Callee.getDeclContext()->getRedeclContext()->isTranslationUnit());
  }
};
} // namespace

template <class Group, auto Model>
static std::optional<LValue> run(const EvaluatorPart &Parts,
                                 const LibraryCall &Site) {
  return (Group(Parts).*Model)(Site);
}

static ArrayRef<LibraryModel> models() {
  using enum LibraryModel::Kind;
  using enum LibraryModel::Scope;
  constexpr int Any = LibraryModel::AnyCount;
  using A = AlgorithmModels;
  using C = ContainerModels;
  using M = MathModels;
  using U = UtilityModels;
  static constexpr LibraryModel Table[] = {
      {Method, AnyScope, "", Any, run<C, &C::containerCall>},
      {Method, AnyScope, "", Any, run<C, &C::proxyCall>},
      {Function, AnyScope, "", Any, run<M, &M::mathFunction>},
      {Function, AnyScope, "", Any, run<M, &M::mathWithResults>},
      {Function, Std, "min", 1, run<M, &M::extremeOfList>},
      {Function, Std, "max", 1, run<M, &M::extremeOfList>},
      {Function, Std, "size", 1, run<U, &U::arraySize>},
      {Function, Std, "ssize", 1, run<U, &U::arraySize>},
      {Function, Std, "move", 1, run<U, &U::referenceCast>},
      {Function, Std, "forward", 1, run<U, &U::referenceCast>},
      {Function, Std, "swap", 2, run<U, &U::swapValues>},
      {Function, Std, "make_pair", 2, run<U, &U::makePair>},
      {Function, AnyScope, "opaque", 1, run<U, &U::disguised>},
      {Function, AnyScope, "skipTo", 2, run<U, &U::disguised>},
      {Function, AnyScope, "inParallel", 0, run<U, &U::inParallel>},
      {Function, AnyScope, "inParallel", 2, run<U, &U::inParallel>},
      {Statement, Global, "memset", 3, run<A, &A::setBytes>},
      {Statement, Global, "memcpy", 3, run<A, &A::copyBytes>},
      {Statement, Std, "fill", 3, run<A, &A::fill>},
      {Statement, Std, "fill_n", 3, run<A, &A::fillN>},
      {Statement, Std, "copy", 3, run<A, &A::copy>},
      {Statement, Std, "copy_n", 3, run<A, &A::copyN>},
  };
  return Table;
}

/// Whether \p Call names a library's function without template arguments. The
/// text of a Statement model's loop replaces that name.
static bool hasPlainCallee(const CallExpr &Call) {
  const auto *Name =
      dyn_cast<DeclRefExpr>(Call.getCallee()->IgnoreParenImpCasts());
  return Name && isa<FunctionDecl>(Name->getDecl()) &&
         isLibrary(*Name->getDecl()) && !Name->hasExplicitTemplateArgs();
}

static bool isEffectName(StringRef Name) {
  return Name.contains("print") || Name.contains("scanf") ||
         llvm::is_contained({"puts", "fputs", "putchar", "fputc", "fwrite",
                             "fread", "fflush", "rand", "drand48", "random",
                             "exit", "abort", "clock", "time", "malloc", "free",
                             "operator<<", "operator>>"},
                            Name);
}

std::optional<LValue> LibraryModels::call(const LibraryCall &Site) {
  const CallExpr &Call = Site.Call;
  const FunctionDecl &Callee = *Call.getDirectCallee();
  const bool IsFunction = isLibrary(Callee) && !Site.IsTrivialCopy;
  for (const LibraryModel &Model : models()) {
    if (!(Model.Is == LibraryModel::Method ? Site.Object != nullptr
                                           : IsFunction) ||
        !Model.matches(Site))
      continue;
    if (Model.Is != LibraryModel::Statement) {
      if (std::optional<LValue> Result = Model.Evaluate(*this, Site))
        return Result;
    } else if (hasPlainCallee(Call)) {
      unsupported(Call,
                  "a call to '" + Site.name().str() + "' inside an expression",
                  "make it a statement of its own");
      return LValue();
    }
  }
  if (!IsFunction)
    return std::nullopt;
  const std::string Name = Callee.getNameAsString();
  if (Site.Object &&
      libraryClass(Site.Object->getType()) == "std::_Bit_reference")
    unsupported(Call, "std::vector<bool>, whose elements share bytes,",
                "use std::vector<char>");
  else if (isEffectName(Name) &&
           !(Callee.isOverloadedOperator() && isDeviceCallable(Callee)))
    refuse(Diag::InputOutput, Call.getExprLoc(), {Name});
  else if (!isDeviceCallable(Callee) &&
           !MathModels(*this).liftComplex(Call, Callee))
    refuse(Diag::HostOnlyCall, Call.getExprLoc(),
           {Name, "call it before the loop, or write out what it does"});
  return Pass.Refusal ? std::optional(LValue()) : std::nullopt;
}

bool LibraryModels::statement(const Stmt &S, Node &N) {
  const auto *E = dyn_cast<Expr>(&S);
  const auto *Call = E ? dyn_cast<CallExpr>(E->IgnoreImplicit()) : nullptr;
  if (!Call || !hasPlainCallee(*Call))
    return false;
  const LibraryCall Site{*Call, nullptr, &N};
  return llvm::any_of(models(), [&](const LibraryModel &Model) {
    return Model.Is == LibraryModel::Statement && Model.matches(Site) &&
           Model.Evaluate(*this, Site);
  });
}
