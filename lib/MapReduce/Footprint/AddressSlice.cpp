//===- AddressSlice.cpp - What decides an access's offsets ----------------===//
//
// A backward slice of a subscript and its guard, on the model. Each unknown is
// replaced by what the host can compute: a load, an operation on loads, or a
// variable that follows a running count. The result is *exact* if no unknown is
// left. Otherwise a test counts as true, and a value is bounded by interval
// arithmetic.
//
//===----------------------------------------------------------------------===//

#include "AddressSlice.h"
#include "Rounding/Hoist.h"
#include "Rounding/RoundedAtoms.h"
#include "culoom/Analysis/Footprint.h"
#include "culoom/Analysis/Interval.h"
#include "clang/AST/Decl.h"

using namespace clang;
using namespace culoom;

using Steps = std::vector<InspectorStep>;

/// Past this, a value is too large to print.
static constexpr unsigned MaxAtomSize = 400;

ValueOrigins::ValueOrigins(Region &Model) : R(Model) {
  for (const Access &A : R.Accesses)
    if (A.Var->IsArray && !A.IsWrite && A.Before)
      Loads.try_emplace(A.Before->asAtom(), &A);
  for (const Loop &L : R.Loops)
    for (const auto &[Var, Values] : L.Carried)
      if (const Atom *Current = Values.second.asAtom();
          Current && !Current->Loops.empty() && Current->Loops.back() == &L)
        Carried.try_emplace(Current, &L, Var);
  if (llvm::none_of(Model.Bodies, [&](InlinedBody &Body) {
        return copiesToEdit(Model, Body).empty();
      }))
    for (const FloatToInteger &Each : R.FloatToIntegers)
      Reproducible.insert(Each.Value.asAtom());
}

static bool mentions(ArrayRef<InspectorStep> All,
                     llvm::function_ref<bool(const Atom &)> Test) {
  return llvm::any_of(All, [&](const InspectorStep &Each) {
    return Each.Value.mentions(Test) || Each.Last.mentions(Test) ||
           mentions(Each.Body, Test);
  });
}

static Steps under(const Poly &Condition, Steps Body) {
  if (Condition == 1)
    return Body;
  return {{InspectorStep::If, Condition, std::move(Body)}};
}

/// A sum wraps alike whether or not its partial sums do.
static Poly unwrapped(const Poly &Value) {
  const Atom *A = Value.asAtom();
  return A && A->Op == Atom::Wrap ? A->Operands[0] : Value;
}

namespace {

/// A scalar that a loop carries, and that an inspector follows.
struct RunningCount {
  /// Current has the value at the start of an iteration, and Next takes the
  /// steps. If a step's guard isn't exact, both are upper bounds.
  std::string Current, Next;
  Poly Entry;
  Steps Advance;
};

/// How the inspector repeats a loop.
struct Walk {
  Poly Low, High;
  /// For a loop that isn't counted.
  std::optional<Poly> Test;
  /// Whether it has just the loop's own iterations.
  bool IsExact;
};

class AddressSlicer {
public:
  AddressSlicer(const ValueOrigins &Origins, LoadFilter MayRead)
      : Origins(Origins), R(Origins.R), Math(R.Math), MayRead(MayRead) {
    for (const Variable &Var : R.Variables)
      Taken.insert(Var.Name);
  }

  std::optional<AddressSlice> run(const Access &A) {
    const Poly Offset = evaluate(A.Offset, A);
    if (A.Var->Table)
      Row = Offset.coefficientOf(rowPitch(Math).asAtom());
    const Interval Offsets = intervalOf(R, Offset);
    if (isVague(A) || !Offsets.IsBounded || !Row.isKnown())
      return std::nullopt;
    Steps Body{{InspectorStep::Touch, Offsets.Low}};
    if (Offsets.High != Offsets.Low)
      Body.push_back({InspectorStep::Touch, Offsets.High});
    bool IsExact = true;
    std::optional<Steps> Nest = surround(std::move(Body), A, 0, IsExact);
    if (!Nest)
      return std::nullopt;
    AddressSlice Result{{A.Var, std::move(*Nest)}};
    for (const auto &[Text, Load] : Repeated)
      if (mentions(Result.Code.Steps,
                   [&](const Atom &Part) { return Part.Text == Text; })) {
        Result.Loads.insert(Load);
        Result.Code.Sources[Load->Var] = nameOf(Load->Var, "");
      }
    Result.Code.Rounded.assign(Rounded.begin(), Rounded.end());
    return Result;
  }

private:
  /// The inspector's name for \p Key, which hides no variable of the region's.
  std::string nameOf(const void *Key, std::string Wanted) {
    const auto [Known, IsNew] = Names.try_emplace(Key);
    while (IsNew && !Taken.insert(Known->second = Wanted).second)
      Wanted += "x";
    return Known->second;
  }
  Poly variable(const std::string &Name) {
    return Math.unique({Atom::Invariant, {}, Name});
  }
  std::string counterOf(const Loop &L) {
    return nameOf(&L, L.Index->Text + "_" + std::to_string(L.Outer.size()));
  }

  Poly unknown(std::optional<Limits> Range) {
    return Math.fresh({Atom::Data, {}, "", Range, Range.has_value()});
  }

  /// \p Value as the host can compute it, at the access \p At.
  Poly evaluate(const Poly &Value, const Access &At) {
    return Math.substitute(Value, [&](const Atom &A) -> std::optional<Poly> {
      if (A.Op != Atom::Counter && A.Op != Atom::Data && A.Op != Atom::Foreign)
        return std::nullopt;
      const std::pair Key(&A, &At);
      if (const auto Known = Values.find(Key); Known != Values.end())
        return Known->second;
      const std::optional<Poly> Found = evaluate(A, At);
      const bool IsPrintable = Found && !Found->hasAtom([](const Atom &Part) {
        return Part.Size > MaxAtomSize;
      });
      return Values[Key] = IsPrintable ? *Found : unknown(A.Range);
    });
  }

  std::optional<Poly> evaluate(const Atom &A, const Access &At) {
    if (A.Op == Atom::Counter) {
      const Loop &L = *A.Loops.front();
      if (!At.isIn(&L) || !walkOf(L, At))
        return std::nullopt;
      return variable(counterOf(L));
    }
    if (A.Op == Atom::Foreign && A.IsInteger && A.isKnown()) {
      Poly(&A).mentions([&](const Atom &Part) {
        if (isRounded(Part))
          Rounded.insert(&Part);
        return false;
      });
      return Poly(&A);
    }
    if (A.Op == Atom::Foreign)
      return compute(A, A, At);
    if (const auto Found = R.Computations.find(&A);
        Found != R.Computations.end())
      return compute(A, Found->second, At);
    if (const Access *Load = Origins.Loads.lookup(&A))
      return load(A, *Load, At);
    if (const auto [L, Var] = Origins.Carried.lookup(&A); L && At.isIn(L))
      return follow(A, *L, *Var, At);
    return std::nullopt;
  }

  /// The \p Operation that gives \p Value, if both sides round it alike.
  std::optional<Poly> compute(const Atom &Value, const Atom &Operation,
                              const Access &At) {
    if (isApproximate(Operation) || isSquareRoot(Operation))
      return std::nullopt;
    Atom Own{Atom::Foreign,
             {},
             Operation.Text,
             Operation.Range,
             Operation.IsInteger};
    for (const Poly &Operand : Operation.Operands)
      if (!Own.Operands.emplace_back(evaluate(Operand, At)).isKnown())
        return std::nullopt;
    if (isRounded(Own)) {
      if (!Origins.Reproducible.contains(&Value))
        return std::nullopt;
      Rounded.insert(&Value);
    }
    if (!isArithmetic(Own))
      return Math.unique(Own);
    return Math.unique({Atom::Foreign,
                        {Math.unique(Own)},
                        "culoom::rounded($0)",
                        std::nullopt,
                        /*IsInteger=*/false});
  }

  std::optional<Poly> load(const Atom &Value, const Access &Load,
                           const Access &At) {
    const Poly Offset = evaluate(Load.Offset, At);
    if (!Offset.isKnown() || !MayRead(Load, At.Order))
      return std::nullopt;
    std::string Text = nameOf(Load.Var, Load.Var->Name + "_at") + "[$0]";
    // In parentheses, a float isn't taken for the result of arithmetic.
    if (!Value.IsInteger)
      Text = "(" + Text + ")";
    Repeated.emplace_back(Text, &Load);
    return Math.unique(
        {Atom::Foreign, {Offset}, Text, Value.Range, Value.IsInteger});
  }

  /// The value of \p Var at the start of an iteration of \p L. It is exact if
  /// all of its steps are. A count that only grows is at least bounded.
  std::optional<Poly> follow(const Atom &Value, const Loop &L,
                             const Variable &Var, const Access &At) {
    // A step that depends on the count finds the count unknown.
    const auto [Known, IsNew] = Counts.try_emplace(&Value);
    if (!IsNew || !Value.Range)
      return Known->second;
    const Interval Entry =
        intervalOf(R, evaluate(L.Carried.at(&Var).first, At));
    if (!Entry.IsBounded)
      return std::nullopt;
    const std::string Name = Var.Name + "_" + std::to_string(L.Outer.size());
    RunningCount Count{nameOf(&Value, Name),
                       nameOf(&L.Carried.at(&Var), Name + "_next"),
                       Entry.High,
                       {}};
    bool IsExact = Entry.Low == Entry.High, OnlyGrows = true;
    for (const Access &Step : R.accesses(L)) {
      if (Step.Var != &Var || !Step.IsWrite)
        continue;
      if (!Step.Before || !Step.After)
        return std::nullopt;
      const Poly Amount =
          evaluate(unwrapped(*Step.After) - unwrapped(*Step.Before), Step);
      const std::optional<Steps> Nest =
          Amount.isKnown()
              ? surround({{InspectorStep::Add, Amount, {}, Count.Next}}, Step,
                         L.Outer.size() + 1, IsExact)
              : std::nullopt;
      if (!Nest)
        return std::nullopt;
      OnlyGrows &= Amount.asConstant().value_or(-1) >= 0;
      llvm::append_range(Count.Advance, *Nest);
    }
    if (!IsExact && !OnlyGrows)
      return std::nullopt;
    Poly Current = variable(Count.Current);
    if (!IsExact)
      Current = Math.select(unknown(Limits{0, 1}), Entry.Low, Current);
    CountsOf[&L].push_back(std::move(Count));
    const bool MayWrap = Value.Range->Low == 0 || Value.Range->High < INT32_MAX;
    return Counts[&Value] =
               MayWrap ? Math.wrap(Current, *Value.Range) : Current;
  }

  /// Nothing if the host can't repeat \p L, a loop around \p At.
  std::optional<Walk> walkOf(const Loop &L, const Access &At) {
    if (!L.Counter) {
      // With a `break`, or in an iteration that the region doesn't have, the
      // test may never fail.
      if (!L.Test || L.Break || !evaluate(L.Guard, At).isKnown() ||
          !llvm::all_of(L.Outer, [&](const Loop *Outer) {
            const std::optional<Walk> Own = walkOf(*Outer, At);
            return Own && Own->IsExact;
          }))
        return std::nullopt;
      const Poly Test = evaluate(*L.Test, At);
      if (!Test.isKnown())
        return std::nullopt;
      return Walk{0, 0, Test, true};
    }
    const Poly Low = evaluate(L.Low, At), High = evaluate(L.High, At);
    const Interval From = intervalOf(R, Low), To = intervalOf(R, High);
    if (!From.IsBounded || !To.IsBounded ||
        (L.Stride != 1 && !(L.IndexFalls ? High : Low).isKnown()))
      return std::nullopt;
    return Walk{From.Low, To.High, std::nullopt,
                Low.isKnown() && High.isKnown() && !L.Break};
  }

  /// The part of \p Guard that \p Around, the innermost loop, doesn't imply.
  Poly testOf(const Poly &Guard, const Loop *Around, const Access &At,
              bool &IsExact) {
    const std::vector<Poly> Given =
        Around ? conjuncts(Math.both(Around->Guard, Around->Test.value_or(1)))
               : std::vector<Poly>();
    Poly Rest = 1;
    for (const Poly &Part : conjuncts(Guard))
      if (!llvm::is_contained(Given, Part))
        Rest = Math.both(Rest, evaluate(Part, At));
    IsExact &= Rest.isKnown();
    return withoutData(Math, Rest);
  }

  /// Along a line, only the ends can be lowest or highest.
  std::optional<Steps> endsOf(const Steps &Body, const Loop &L,
                              const Walk &Range) {
    constexpr size_t MaxCorners = 4;
    const Atom *Counter = variable(counterOf(L)).asAtom();
    const auto IsCounter = [&](const Atom &A) { return &A == Counter; };
    Steps Ends;
    for (const InspectorStep &Each : Body) {
      const Poly Slope = Each.Value.coefficientOf(Counter);
      if (Each.Does != InspectorStep::Touch || L.Stride != 1 ||
          Body.size() >= MaxCorners || Slope.mentions(IsCounter) ||
          (Each.Value - Slope * Poly(Counter)).mentions(IsCounter))
        return std::nullopt;
      for (const Poly &End : {Range.Low, Range.High})
        if (const InspectorStep Own{InspectorStep::Touch,
                                    Math.substitute(Each.Value, Counter, End)};
            !llvm::is_contained(Ends, Own))
          Ends.push_back(Own);
    }
    return under(Math.atLeast(Range.High, Range.Low), std::move(Ends));
  }

  /// \p Body in each iteration of \p L, with the counts that it needs.
  Steps repeat(Steps Body, const Loop &L, const Walk &Range) {
    Steps Before, Inside;
    for (const RunningCount &Each : CountsOf[&L]) {
      Before.push_back({InspectorStep::Declare, Each.Entry, {}, Each.Next});
      Inside.push_back(
          {InspectorStep::Declare, variable(Each.Next), {}, Each.Current});
      llvm::append_range(Body, Each.Advance);
    }
    if (Range.Test)
      Inside.push_back({InspectorStep::BreakUnless, *Range.Test});
    llvm::append_range(Inside, Body);
    if (Range.Test)
      Before.push_back({InspectorStep::Forever, 0, std::move(Inside)});
    else
      Before.push_back({InspectorStep::For,
                        L.IndexFalls ? Range.High : Range.Low,
                        std::move(Inside), counterOf(L),
                        L.IndexFalls ? Range.Low : Range.High,
                        L.IndexFalls ? -L.Stride : L.Stride});
    if (Before.size() == 1)
      return Before;
    return {{InspectorStep::Block, 0, std::move(Before)}};
  }

  /// \p Body under the guard of \p At, in its loops from \p Depth on. Clears
  /// \p IsExact if that runs it more often than \p At happens.
  std::optional<Steps> surround(Steps Body, const Access &At, size_t Depth,
                                bool &IsExact) {
    const bool IsCounting = Body[0].Does == InspectorStep::Add;
    const auto Guarded = [&](const Poly &Guard, size_t Level) {
      return under(
          testOf(Guard, Level ? At.Loops[Level - 1] : nullptr, At, IsExact),
          std::move(Body));
    };
    Body = Guarded(At.Guard, At.Loops.size());
    for (size_t Level = At.Loops.size(); Level-- > Depth;) {
      const Loop &L = *At.Loops[Level];
      const std::optional<Walk> Range = walkOf(L, At);
      const bool Accumulates = IsCounting || !CountsOf[&L].empty();
      if (!Range && Accumulates)
        return std::nullopt;
      IsExact &= Range && Range->IsExact;
      if (Range && Accumulates)
        Body = repeat(std::move(Body), L, *Range);
      else if (Range && !Range->Test)
        Body = walk(std::move(Body), L, *Range);
      Body = Guarded(L.Guard, Level);
    }
    return Body;
  }

  /// The touches of \p Body over the counted loop \p L.
  Steps walk(Steps Body, const Loop &L, const Walk &Range) {
    const Atom *Counter = variable(counterOf(L)).asAtom();
    const auto IsCounter = [&](const Atom &A) { return &A == Counter; };
    if (!mentions(Body, IsCounter))
      return under(Math.atLeast(Range.High, Range.Low), std::move(Body));
    // Each row has bounds of its own.
    if (Row.mentions(IsCounter))
      return repeat(std::move(Body), L, Range);
    // The loop over columns goes inside the loop over rows, where only its ends
    // matter.
    if (InspectorStep &Inner = Body[0];
        Row != 0 && Body.size() == 1 &&
        llvm::is_contained({InspectorStep::For, InspectorStep::If},
                           Inner.Does) &&
        !Inner.Value.mentions(IsCounter) && !Inner.Last.mentions(IsCounter)) {
      Inner.Body = walk(std::move(Inner.Body), L, Range);
      return Body;
    }
    const bool IsFixed = Body.size() == 1 &&
                         Body[0].Does == InspectorStep::If &&
                         !Body[0].Value.mentions(IsCounter);
    if (std::optional<Steps> Ends =
            endsOf(IsFixed ? Body[0].Body : Body, L, Range))
      return under(IsFixed ? Body[0].Value : 1, std::move(*Ends));
    return repeat(std::move(Body), L, Range);
  }

  const ValueOrigins &Origins;
  const Region &R;
  Algebra &Math;
  LoadFilter MayRead;

  /// For an access to the rows of a table, the row's number.
  Poly Row;
  std::set<std::string> Taken;
  std::map<const void *, std::string> Names;
  std::map<std::pair<const Atom *, const Access *>, Poly> Values;
  std::map<const Atom *, std::optional<Poly>> Counts;
  std::map<const Loop *, std::vector<RunningCount>> CountsOf;
  /// The text of each load that was evaluated, whether or not it is kept.
  std::vector<std::pair<std::string, const Access *>> Repeated;
  llvm::SetVector<const Atom *> Rounded;
};

} // namespace

std::optional<AddressSlice> culoom::sliceAddress(const ValueOrigins &Origins,
                                                 const Access &A,
                                                 LoadFilter MayRead) {
  return AddressSlicer(Origins, MayRead).run(A);
}
