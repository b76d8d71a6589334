// Comparisons: `setp`, `set` and `slct`.

#include "Instructions/FloatFormats.h"
#include "Instructions/Instructions.h"
#include "Instructions/Lanewise.h"

using namespace llvm;

namespace culoom::sim {

/// A comparison is the set of these outcomes for which it holds.
enum Outcome : uint8_t { Less = 1, Equal = 2, Greater = 4, Unordered = 8 };

static unsigned takeComparison(Decoder &D) {
  // Each name is at the index that is its set of outcomes.
  if (auto Outcomes =
          D.takeOneOf({"", "lt", "eq", "le", "gt", "ne", "ge", "num", "nan",
                       "ltu", "equ", "leu", "gtu", "neu", "geu"}))
    return *Outcomes;
  return D.requireOneOf({"", "lo", "", "ls", "hi", "", "hs"});
}

template <typename T> static void compare(Warp &W, const Inst &I) {
  const Row &First = W[I.Ops[1]];
  const Row &Second = W[I.Ops[2]];
  const bool Otherwise = I.Mode & Unordered;
  // Flipping the sense leaves nothing to test for the unordered outcome.
  const unsigned Listed = Otherwise ? ~I.Mode : I.Mode;
  const bool IfLess = Listed & Less;
  const bool IfEqual = Listed & Equal;
  const bool IfGreater = Listed & Greater;
  writeLanes(W, I.Ops[0], [&](unsigned Lane) -> uint64_t {
    T A = fromBits<T>(First[Lane]);
    T B = fromBits<T>(Second[Lane]);
    return (unsigned(IfLess) & unsigned(A < B)) ^
           (unsigned(IfEqual) & unsigned(A == B)) ^
           (unsigned(IfGreater) & unsigned(A > B)) ^ unsigned(Otherwise);
  });
}

/// Emits the comparison, and returns a predicate for each element.
static SmallVector<Slot, 2> emitComparison(Decoder &D, Type Ty, Slot A, Slot B,
                                           unsigned Outcomes) {
  if (D.take("ftz")) {
    A = emitFlush(D, A, Ty);
    B = emitFlush(D, B, Ty);
  }
  SmallVector<Slot, 2> Results;
  for (unsigned Element = 0; Element < Ty.Count; ++Element) {
    Inst *Step = nullptr;
    if (Ty == ptx::F32)
      Step = &D.emitTemporary(compare<float>, {A, B});
    else if (Ty.isFloat())
      Step = &D.emitTemporary(compare<double>, {emitWiden(D, A, Ty, Element),
                                                emitWiden(D, B, Ty, Element)});
    else
      Step = &D.emitTemporary(
          forInteger(Ty, []<typename T>(T) -> Handler { return compare<T>; }),
          {A, B});
    Step->Mode = Outcomes;
    Results.push_back(Step->Ops[0]);
  }
  return Results;
}

static SmallVector<Slot, 2> compareOperands(Decoder &D, Type Ty) {
  Slot A = D.source(1, Ty);
  Slot B = D.source(2, Ty);
  return emitComparison(D, Ty, A, B, takeComparison(D));
}

/// Applies `.and`, `.or` or `.xor` with the last operand.
static void combine(Decoder &D, MutableArrayRef<Slot> Predicates) {
  const Handler Operations[] = {
      lanewise([](uint64_t A, uint64_t B) { return A & B; }),
      lanewise([](uint64_t A, uint64_t B) { return A | B; }),
      lanewise([](uint64_t A, uint64_t B) { return A ^ B; })};
  if (std::optional<unsigned> Index = D.takeOneOf({"and", "or", "xor"}))
    for (Slot &Predicate : Predicates)
      Predicate =
          D.compute(Operations[*Index], {Predicate, D.source(3, ptx::Pred)});
}

static Handler select() {
  return lanewise([](bool P, uint64_t A, uint64_t B) { return P ? A : B; });
}

static void decodeSetp(Decoder &D) {
  SmallVector<Slot, 2> Results = compareOperands(D, D.takeType());
  SmallVector<Slot, 4> Targets = D.targets(0);
  if (Targets.size() == 2 && Results.size() == 1)
    Results.push_back(
        D.compute(lanewise([](bool P) { return !P; }), Results[0]));
  combine(D, Results);
  if (Targets.size() != Results.size())
    return D.reject();
  for (auto [Target, Result] : zip(Targets, Results))
    D.assign(Target, Result);
}

static void decodeSet(Decoder &D) {
  const Type To = D.takeType();
  const Type From = D.takeType();
  SmallVector<Slot, 2> Results = compareOperands(D, From);
  combine(D, Results);
  Slot True = D.constant(To.isFloat() ? narrow(1, To) : ~0ULL);
  for (Slot &Result : Results)
    Result = D.compute(select(), {Result, True, D.constant(0)});
  Slot Result = pack(D, Results, From.Bits);
  D.assign(D.target(0), Result);
}

static void decodeSlct(Decoder &D) {
  const Type To = D.takeType();
  const Type From = D.takeType();
  Slot Test = D.source(3, From);
  Test = emitComparison(D, From, Test, D.constant(0), Equal | Greater)[0];
  D.emit(select(), {D.target(0), Test, D.source(1, To), D.source(2, To)});
}

bool decodeCompare(Decoder &D) {
  if (D.opcode() == "setp")
    decodeSetp(D);
  else if (D.opcode() == "set")
    decodeSet(D);
  else if (D.opcode() == "slct")
    decodeSlct(D);
  else
    return false;
  return true;
}

} // namespace culoom::sim
