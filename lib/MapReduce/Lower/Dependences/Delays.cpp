//===- Delays.cpp - Scalars that lag by a few iterations ------------------===//
//
// Wrap-around variables. Each iteration recomputes what earlier ones would have
// left, so the scalars become private:
//
//   for (i = 0; i < n; ++i) {          last = i == 0 ? last_first : x[i - 1];
//     y[i] = x[i] + last + older;      older = i == 0       ? older_first
//     older = last;                            : i - 1 == 0 ? last_first
//     last = x[i];                                          : x[i - 2];
//   }
//
//===----------------------------------------------------------------------===//

#include "Classify/Parallelism.h"
#include "Classify/Speculation.h"
#include "Decompose/StatementText.h"
#include "Lower/Dependences/SourceValues.h"
#include "culoom/Syntax/Purity.h"
#include "llvm/ADT/MapVector.h"

using namespace clang;
using namespace culoom;

namespace {

struct Delayed {
  const Access *Write;
  const Expr *Value;
  std::string Type, Initial;
};

class DelayExpander {
public:
  DelayExpander(const Candidate &C, PlainHeader Header)
      : C(C), Body(C.N.Children[0]), Header(std::move(Header)),
        First(C.In.fresh(this->Header.Counter + "_first")) {}

  std::optional<Replacement> run();

private:
  static constexpr unsigned MaxDelay = 8, MaxExpansions = 200;

  bool add(const Variable &Var);
  std::string counter(unsigned Back) const {
    return Back ? Header.Counter + (Header.Step > 0 ? " - " : " + ") +
                      printInteger(Back * C.loop().Stride)
                : Header.Counter;
  }
  /// The value at the start of the iteration \p Back before this one.
  std::optional<std::string> atStart(const Delayed &Own, unsigned Back);
  /// The value that is assigned in it.
  std::optional<std::string> assigned(const Delayed &Own, unsigned Back);

  const Candidate &C;
  const Node &Body;
  const PlainHeader Header;
  const std::string First;
  llvm::MapVector<const Variable *, Delayed> All;
  unsigned Expansions = 0;
};

} // namespace

/// Returns false unless each iteration assigns \p Var once, in a statement of
/// its own.
bool DelayExpander::add(const Variable &Var) {
  const AccessGroup Writes = writesOf(accessesTo(C.R, Var, C.N));
  const Access &Write = *Writes[0];
  const auto *Op = dyn_cast_or_null<BinaryOperator>(Write.Writer);
  const std::optional<std::string> Type =
      C.In.spell(Var.Type.getUnqualifiedType());
  if (Writes.size() != 1 || !Op || Op->getOpcode() != BO_Assign ||
      !Write.IsDirect || !Write.isWhole() || !Type ||
      !Var.Type->isArithmeticType() || Write.Guard != C.loop().Guard ||
      Write.Loops.back() != &C.loop() || !Body.contains(Write) ||
      !Var.Precondition.empty())
    return false;
  All[&Var] = {&Write, Op->getRHS(), *Type, C.In.fresh(Var.Name + "_first")};
  return true;
}

std::optional<std::string> DelayExpander::atStart(const Delayed &Own,
                                                  unsigned Back) {
  const std::optional<std::string> Earlier =
      Back < MaxDelay ? assigned(Own, Back + 1) : std::nullopt;
  if (!Earlier)
    return std::nullopt;
  return counter(Back) + " == " + First + " ? " + Own.Initial + " : " +
         *Earlier;
}

std::optional<std::string> DelayExpander::assigned(const Delayed &Own,
                                                   unsigned Back) {
  const auto Changing = [&](const Access &Read) -> std::optional<std::string> {
    if (Read.Var == C.loop().Counter)
      return counter(Back);
    const auto *Other = All.find(Read.Var);
    if (Other == All.end() || ++Expansions > MaxExpansions)
      return std::nullopt;
    return Read.Order < Other->second.Write->Order
               ? atStart(Other->second, Back)
               : assigned(Other->second, Back);
  };
  const std::optional<std::string> Text =
      Rematerializer{C, Body, Changing}(*Own.Value);
  return Text ? std::optional("static_cast<" + Own.Type + ">(" + *Text + ")")
              : std::nullopt;
}

std::optional<Replacement> DelayExpander::run() {
  for (const Access &A : C.R.accesses(Body))
    if (!A.IsWrite && !A.Var->IsArray && A.AssignedSince < int(Body.Begin) &&
        !A.PartOf && !All.contains(A.Var) && !isCounted(A.Var, {&C.N}) &&
        isWrittenIn(C.R, *A.Var, C.N) && !add(*A.Var))
      return std::nullopt;
  if (std::vector<Check> Ignored;
      All.empty() || findConflict(C.Nests, C.N, C.N, {}, {}, Ignored))
    return std::nullopt;
  std::string Before = "const " + Header.Type + " " + First + " = " +
                       Header.First + ";\n",
              Start;
  for (const Delayed &Own : llvm::make_second_range(All)) {
    const std::optional<std::string> Value = atStart(Own, 0);
    if (!Value)
      return std::nullopt;
    const std::string Name = C.In.copy(*Own.Write->Source);
    Before += "const " + Own.Type + " " + Own.Initial + " = " + Name + ";\n";
    Start += Name + " = " + *Value + ";\n";
  }
  return Replacement{
      Before +
      C.withBody(
          C.N, Start + copyStatements(*Body.Source, C.In.Context, C.In.Text))};
}

std::optional<Replacement> culoom::recomputeDelays(const Candidate &C) {
  std::optional<PlainHeader> Header = plainHeaderOf(C.N, C);
  return Header ? DelayExpander(C, std::move(*Header)).run() : std::nullopt;
}
