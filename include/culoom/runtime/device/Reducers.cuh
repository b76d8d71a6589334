//===- Reducers.cuh - How partial results are combined --------------------===//
//
// Each thread runs the user's own update on its own copy of an accumulator. A
// reducer refers to that copy, and has:
//
//   Part             the copy as plain data that can move between threads
//   get(), set()     to and from a Part
//   clear()          sets the copy to the identity, or marks it as empty.
//                    The team's leader isn't cleared: it has the start value
//   combine(a, b)    for parts in that order
//   InOrder          whether the order of parts matters. If so, the lanes call
//                    endLine after each has taken some trips, and at last
//                    endWalk, which leaves them all in the first lane
//
//===----------------------------------------------------------------------===//

#ifndef CULOOM_RUNTIME_DEVICE_REDUCERS_CUH
#define CULOOM_RUNTIME_DEVICE_REDUCERS_CUH

#include "../Contract.h"
#include "../Fields.cuh"
#include "../loops/Recurrence.cuh"
#include "Combine.cuh"
#include "Tuple.cuh"

namespace culoom {
namespace detail {

template <class Value,
          bool = std::is_integral_v<Value> && std::is_signed_v<Value>>
struct Wrapping {
  using Type = Value;
};
template <class Value> struct Wrapping<Value, true> {
  using Type = std::make_unsigned_t<Value>;
};
// Only with GNU extensions does the library count it as an integer.
__extension__ template <> struct Wrapping<__int128> {
  using Type = unsigned __int128;
};

#define CULOOM_ENUMERATOR(Kind, Reducer) Kind,
enum class Operator { CULOOM_REDUCTION_OPERATORS(CULOOM_ENUMERATOR) };
#undef CULOOM_ENUMERATOR

/// Sums and products of integers, floats and classes of numbers.
template <class Value> struct Arithmetic {
  // 0.0 would turn a sum of -0.0 into 0.0.
  static CULOOM_DEVICE Value zero() {
    if constexpr (std::is_integral_v<Value>)
      return 0;
    else
      return -Value(0.f);
  }
  static CULOOM_DEVICE Value one() { return Value(1.f); }

  static CULOOM_DEVICE Value add(Value Left, Value Right) {
    using Wide = typename Wrapping<decltype(Left + Right)>::Type;
    return Value(Wide(Left) + Wide(Right));
  }
  static CULOOM_DEVICE Value multiply(Value Left, Value Right) {
    using Wide = typename Wrapping<decltype(Left * Right)>::Type;
    return Value(Wide(Left) * Wide(Right));
  }
};

/// A pointer that is advanced, as in `*out++ = x`. A partial count is its
/// distance from the made-up address Nothing.
template <class Element> struct Arithmetic<Element *> {
  static constexpr Count Nothing = Count(1) << 62;

  static CULOOM_DEVICE Element *zero() {
    return reinterpret_cast<Element *>(Nothing);
  }
  static CULOOM_DEVICE Element *add(Element *Left, Element *Right) {
    return reinterpret_cast<Element *>(reinterpret_cast<Count>(Left) +
                                       reinterpret_cast<Count>(Right) -
                                       Nothing);
  }
};

/// A commutative operator.
template <Operator Kind, class Value> struct BuiltinReducer {
  using Part = Value;
  static constexpr bool InOrder = false;

  Value &Variable;

  CULOOM_DEVICE Part get() const { return Variable; }
  CULOOM_DEVICE void set(Part From) const { Variable = From; }

  // The other operators are idempotent, so the start value serves as an
  // identity.
  CULOOM_DEVICE void clear() const {
    if constexpr (Kind == Operator::Sum || Kind == Operator::BitXor)
      Variable = Arithmetic<Value>::zero();
    else if constexpr (Kind == Operator::Product)
      Variable = Arithmetic<Value>::one();
  }

  CULOOM_DEVICE Part combine(Part Left, Part Right) const {

    if constexpr (Kind == Operator::Sum)
      return Arithmetic<Value>::add(Left, Right);
    else if constexpr (Kind == Operator::Product)
      return Arithmetic<Value>::multiply(Left, Right);
    else if constexpr (Kind == Operator::BitAnd)
      return Part(Left & Right);
    else if constexpr (Kind == Operator::BitOr)
      return Part(Left | Right);
    else if constexpr (Kind == Operator::BitXor)
      return Part(Left ^ Right);
    // An integer that no iteration updated keeps its start value, 5 and not 1.
    else if constexpr (Kind == Operator::All)
      return Left == Right ? Left : Part(Left && Right);
    else if constexpr (Kind == Operator::Any)
      return Left == Right ? Left : Part(Left || Right);
    else if constexpr (std::is_floating_point_v<Value>)
      return Kind == Operator::Minimum ? fmin(Left, Right) : fmax(Left, Right);
    else
      return Kind == Operator::Minimum ? least(Left, Right) : most(Left, Right);
  }
};

} // namespace detail

/// Whether two values differ in any bit.
template <class Value>
CULOOM_DEVICE bool differs(const Value &First, const Value &Second) {
  constexpr unsigned Length = (sizeof(Value) + 3) / 4;
  unsigned Left[Length] = {}, Right[Length] = {}, Bits = 0;
  memcpy(Left, &First, sizeof First);
  memcpy(Right, &Second, sizeof Second);
#pragma unroll
  for (unsigned Word = 0; Word < Length; ++Word)
    Bits |= Left[Word] ^ Right[Word];
  return Bits;
}

/// The iteration in which a thread last took a candidate. Counters come
/// outermost first, complemented if they count down.
template <int Depth> struct Mark {
  Count At[Depth] = {};
  bool Set = false;

  /// Records the iteration if \p Taken, and returns \p Taken.
  template <class... Counters>
  CULOOM_DEVICE bool operator()(bool Taken, Counters... Values) {
    static_assert(sizeof...(Counters) == Depth);
    if (Taken) {
      int Level = 0;
      ((At[Level++] = rankOf(Values)), ...);
      Set = true;
    }
    return Taken;
  }

  CULOOM_DEVICE bool isBefore(const Mark &Other) const {
    bool Before = false;
#pragma unroll
    for (int Level = Depth - 1; Level >= 0; --Level)
      if (At[Level] != Other.At[Level])
        Before = At[Level] < Other.At[Level];
    return Before;
  }

private:
  /// The high word is a constant for a 32-bit counter, and so takes no
  /// register.
  template <class Counter> static CULOOM_DEVICE Count rankOf(Counter Value) {
    using Wide = std::conditional_t<sizeof Value <= 4, unsigned, Count>;
    return Wide(Value) + (std::is_signed_v<Counter> ? ~(~Wide(0) >> 1) : 0);
  }
};

/// A mark and the present iteration, for an update in a called function.
template <int Depth> struct MarkAt {
  Mark<Depth> &Recorded;
  Mark<Depth> Now;

  CULOOM_DEVICE bool operator()(bool Taken) const {
    if (Taken)
      Recorded = Now;
    return Taken;
  }
};
template <int Depth, class... Counters>
CULOOM_DEVICE MarkAt<Depth> markAt(Mark<Depth> &Recorded, Counters... Values) {
  MarkAt<Depth> Bound{Recorded, {}};
  Bound.Now(true, Values...);
  return Bound;
}

/// For `m = m > x ? m : x`, in which a NaN discards all earlier candidates:
/// whether a thread has seen any candidate, and any NaN.
struct Restart {
  bool Any = true, SawNaN = false;

  template <class Value> CULOOM_DEVICE void operator()(Value Updated) {
    Any = true;
    SawNaN |= Updated != Updated; // NOLINT(misc-redundant-expression)
  }
};

/// Rankings, for `firstOf` and `lastOf`.
struct Greater {
  template <class Value>
  CULOOM_DEVICE bool operator()(const Value &Left, const Value &Right) const {
    return Left > Right;
  }
};
struct Less {
  template <class Value>
  CULOOM_DEVICE bool operator()(const Value &Left, const Value &Right) const {
    return Left < Right;
  }
};
struct Unranked {
  template <class Value>
  CULOOM_DEVICE bool operator()(const Value &, const Value &) const {
    return false;
  }
};

namespace detail {

/// An argmax or argmin: the values assigned by the best candidate, and of equal
/// ones the first or the last. Every thread starts from the start value, so a
/// thread that took a candidate has beaten that value, and no candidate is a
/// NaN.
template <bool LastWins, class Ranking, int Depth, class... Values>
struct ArgExtremum {
  struct Part {
    Mark<Depth> When;
    Tuple<Values...> Taken;
  };
  static constexpr bool InOrder = false;

  Ranking Beats;
  Mark<Depth> &When;
  Tuple<Values &...> Variables;

  CULOOM_DEVICE Part get() const {
    Part Result{When, blank<Tuple<Values...>>()};
    Result.Taken.assign(Variables);
    return Result;
  }
  CULOOM_DEVICE void set(const Part &From) {
    When = From.When;
    Variables.assign(From.Taken);
  }
  CULOOM_DEVICE void clear() const {}

  CULOOM_DEVICE Part combine(Part Left, const Part &Right) const {
    if (Right.When.Set &&
        (!Left.When.Set || Beats(Right.Taken.Head, Left.Taken.Head) ||
         (!Beats(Left.Taken.Head, Right.Taken.Head) &&
          Left.When.isBefore(Right.When) == LastWins)))
      Left = Right;
    return Left;
  }
};

/// The best candidate after the last NaN.
template <bool LastWins, class Ranking, class Value> struct RestartingExtremum {
  struct Part {
    Value Best;
    Restart Seen;
  };
  static constexpr bool InOrder = true;

  Restart &Seen;
  Value &Variable;
  /// In all lanes, the group's part up to the last batch.
  Part Running = {Value(), {false, false}};
  /// The lane's own part of each line of this batch.
  Part Pending[MostBatchLines] = {};

  /// Most batches have no NaN, and no candidate that would be taken.
  CULOOM_DEVICE void endLine(const LaneGroup &Group, int Line, bool IsLast) {
    Pending[Line] = get();
    clear();
    if (!IsLast)
      return;
    bool Loses = Running.Seen.Any;
#pragma unroll
    for (int Each = 0; Each <= Line; ++Each) {
      const auto &[Best, Own] = Pending[Each];
      Loses &=
          !Own.Any | (!Own.SawNaN & (Ranking()(Running.Best, Best) |
                                     !culoom::differs(Running.Best, Best)));
    }
    if (__all_sync(Group.Mask, Loses))
      return;
#pragma unroll
    for (int Each = 0; Each <= Line; ++Each) {
      set(Pending[Each]);
      shareInLanes(Group, *this);
      Running = combine(Running, get());
    }
    clear();
  }
  CULOOM_DEVICE void endWalk(const LaneGroup &Group) {
    if (!Group.Lane)
      set(combine(Running, get()));
  }

  CULOOM_DEVICE Part get() const { return {Variable, Seen}; }
  CULOOM_DEVICE void set(const Part &From) const {
    Variable = From.Best;
    Seen = From.Seen;
  }
  CULOOM_DEVICE void clear() const {
    Seen = {false, false};
    if constexpr (std::is_floating_point_v<Value>)
      Variable = Value(__int_as_float(0x7fffffff)); // Loses to any candidate.
  }

  CULOOM_DEVICE Part combine(Part Left, const Part &Right) const {
    const Ranking Beats{};
    const bool Keeps =
        LastWins ? Beats(Left.Best, Right.Best)
                 : Beats(Left.Best, Right.Best) || Left.Best == Right.Best;
    if (Right.Seen.Any && (!Left.Seen.Any || Right.Seen.SawNaN || !Keeps))
      Left.Best = Right.Best;
    Left.Seen.Any |= Right.Seen.Any;
    Left.Seen.SawNaN |= Right.Seen.SawNaN;
    return Left;
  }
};

/// An associative operation of the user's, which need not commute or have an
/// identity.
template <class Action, class Value, bool Commutes = false> struct UserFold {
  struct Part {
    Value Folded;
    bool Any;
  };
  static constexpr bool InOrder = !Commutes;

  Action Apply;
  bool &Any;
  Value &Variable;

  CULOOM_DEVICE Part get() const { return {Variable, Any}; }
  CULOOM_DEVICE void set(const Part &From) const {
    Variable = From.Folded;
    Any = From.Any;
  }
  CULOOM_DEVICE void clear() const { Any = false; }
  CULOOM_DEVICE Part combine(const Part &Left, const Part &Right) const {
    if (Left.Any && Right.Any)
      return {Apply(Left.Folded, Right.Folded), true};
    return Left.Any ? Part(Left) : Part(Right);
  }
  CULOOM_DEVICE void endLine(const LaneGroup &Group, int, bool) {
    combineLanes(Group, *this);
    if (Group.Lane)
      clear();
  }
  CULOOM_DEVICE void endWalk(const LaneGroup &) const {}
};

/// The composition of a recurrence's steps, which has an identity.
template <class Number> struct LinearFold {
  using Part = Linear<Number>;
  static constexpr bool InOrder = true;

  Part &Variable;

  CULOOM_DEVICE Part get() const { return Variable; }
  CULOOM_DEVICE void set(const Part &From) const { Variable = From; }
  CULOOM_DEVICE void clear() const { Variable = {1, 0}; }
  CULOOM_DEVICE Part combine(const Part &Left, const Part &Right) const {
    return culoom::then(Left, Right);
  }
  CULOOM_DEVICE void endLine(const LaneGroup &Group, int, bool) {
    combineLanes(Group, *this);
    if (Group.Lane)
      clear();
  }
  CULOOM_DEVICE void endWalk(const LaneGroup &) const {}
};

/// Several reducers as one.
template <class... Reducers> struct Reduction {
  struct Part {};
  static constexpr bool IsEmpty = true, InOrder = false;

  CULOOM_DEVICE Part get() const { return {}; }
  CULOOM_DEVICE void set(Part) const {}
  CULOOM_DEVICE void clear() const {}
  CULOOM_DEVICE Part combine(Part, Part) const { return {}; }
  CULOOM_DEVICE void endLine(const LaneGroup &, int, bool) const {}
  CULOOM_DEVICE void endWalk(const LaneGroup &) const {}
};

template <class Reducer, class... Rest> struct Reduction<Reducer, Rest...> {
  // As a base, an empty tail takes no bytes.
  struct Part : Reduction<Rest...>::Part {
    typename Reducer::Part Own;
  };
  static constexpr bool IsEmpty = false, InOrder = Reducer::InOrder ||
                                                   Reduction<Rest...>::InOrder;

  Reducer Head;
  Reduction<Rest...> Tail;

  CULOOM_DEVICE Part get() const { return {Tail.get(), Head.get()}; }
  CULOOM_DEVICE void set(const Part &From) {
    Head.set(From.Own);
    Tail.set(From);
  }
  CULOOM_DEVICE void clear() {
    Head.clear();
    Tail.clear();
  }
  CULOOM_DEVICE Part combine(const Part &Left, const Part &Right) const {
    return {Tail.combine(Left, Right), Head.combine(Left.Own, Right.Own)};
  }
  CULOOM_DEVICE void endLine(const LaneGroup &Group, int Line, bool IsLast) {
    if constexpr (Reducer::InOrder)
      Head.endLine(Group, Line, IsLast);
    Tail.endLine(Group, Line, IsLast);
  }
  CULOOM_DEVICE void endWalk(const LaneGroup &Group) {
    if constexpr (Reducer::InOrder)
      Head.endWalk(Group);
    Tail.endWalk(Group);
  }
};

} // namespace detail

/// A signed accumulator as its unsigned type. A partial sum may overflow where
/// the loop's own sum doesn't.
template <class Value> CULOOM_DEVICE auto &wrapping(Value &Variable) {
  return reinterpret_cast<typename detail::Wrapping<Value>::Type &>(Variable);
}

#define CULOOM_PLAIN_REDUCER(Kind, Name)                                       \
  template <class Value> CULOOM_DEVICE auto Name(Value &Variable) {            \
    return detail::BuiltinReducer<detail::Operator::Kind, Value>{Variable};    \
  }
CULOOM_REDUCTION_OPERATORS(CULOOM_PLAIN_REDUCER)
#undef CULOOM_PLAIN_REDUCER

/// The first or the last best candidate. \p Beats ranks the first variable.
template <class Ranking, int Depth, class... Values>
CULOOM_DEVICE auto firstOf(Ranking Beats, Mark<Depth> &When,
                           Values &...Variables) {
  return detail::ArgExtremum<false, Ranking, Depth, Values...>{
      Beats, When, detail::tie(Variables...)};
}
template <class Ranking, int Depth, class... Values>
CULOOM_DEVICE auto lastOf(Ranking Beats, Mark<Depth> &When,
                          Values &...Variables) {
  return detail::ArgExtremum<true, Ranking, Depth, Values...>{
      Beats, When, detail::tie(Variables...)};
}

/// The same, among the candidates after the last NaN.
template <class Ranking, class Value>
CULOOM_DEVICE auto firstOf(Ranking, Restart &Seen, Value &Variable) {
  return detail::RestartingExtremum<false, Ranking, Value>{Seen, Variable};
}
template <class Ranking, class Value>
CULOOM_DEVICE auto lastOf(Ranking, Restart &Seen, Value &Variable) {
  return detail::RestartingExtremum<true, Ranking, Value>{Seen, Variable};
}

/// The state of a `reduce` clause in one thread. The operation has no known
/// identity, so Any says whether the accumulator has a value yet.
template <class Action> struct Fold {
  Action Apply;
  bool Any = true;

  template <class Value>
  CULOOM_DEVICE void operator()(Value &Variable,
                                const std::common_type_t<Value> &Operand) {
    Variable = Any ? Apply(Variable, Operand) : Value(Operand);
    Any = true;
  }
  template <class Number>
  CULOOM_DEVICE void operator()(Linear<Number> &Variable,
                                const Linear<Number> &Operand) {
    Variable = culoom::then(Variable, Operand);
  }
};
template <class Action> CULOOM_DEVICE Fold<Action> foldWith(Action Apply) {
  return {Apply};
}
template <class Action, class Value>
CULOOM_DEVICE auto foldOf(Fold<Action> &State, Value &Variable) {
  return detail::UserFold<Action, Value>{State.Apply, State.Any, Variable};
}
template <class Action, class Number>
CULOOM_DEVICE auto foldOf(Fold<Action> &, Linear<Number> &Variable) {
  return detail::LinearFold<Number>{Variable};
}
template <class Action, class Value>
CULOOM_DEVICE auto commutingFoldOf(Fold<Action> &State, Value &Variable) {
  return detail::UserFold<Action, Value, true>{State.Apply, State.Any,
                                               Variable};
}

/// All that a loop accumulates.
CULOOM_DEVICE detail::Reduction<> reducing() { return {}; }
template <class Reducer, class... Rest>
CULOOM_DEVICE detail::Reduction<Reducer, Rest...> reducing(Reducer First,
                                                           Rest... Others) {
  return {First, culoom::reducing(Others...)};
}

} // namespace culoom

#endif // CULOOM_RUNTIME_DEVICE_REDUCERS_CUH
