//===- Range.cuh - The values of loop counters ----------------------------===//

#ifndef CULOOM_RUNTIME_RANGE_CUH
#define CULOOM_RUNTIME_RANGE_CUH

#include "Support.cuh"

namespace culoom {

/// The values that one loop's counter takes. The region has checked that the
/// counter doesn't wrap, so a 32-bit counter is indexed in 32 bits.
template <class Counter> struct Range {
  using Index = std::conditional_t<sizeof(Counter) <= 4, unsigned, Count>;

  Index First, Step, Trips;

  CULOOM_SHARED Counter at(Index Trip) const {
    return Counter(First + Trip * Step);
  }
  /// The inverse of `at`.
  CULOOM_SHARED Index trip(Counter Value) const {
    const bool Falls = Step > Index(0) - Step;
    return Falls ? (First - Index(Value)) / (Index(0) - Step)
                 : (Index(Value) - First) / Step;
  }
  CULOOM_SHARED bool endsAt(Counter Value) const {
    return Value == at(Trips - 1);
  }
  /// What the loop leaves in its counter.
  CULOOM_SHARED Counter after() const { return at(Trips); }
};

/// The range of a loop that is never reached.
struct Unreached {
  template <class Counter> CULOOM_SHARED operator Range<Counter>() const {
    return {0, 1, 0};
  }
};

namespace detail {

template <bool Down, bool Inclusive, class Counter, class Limit>
CULOOM_SHARED Range<Counter> makeRange(Counter First, Limit Bound, Count Step) {
  using Index = typename Range<Counter>::Index;
  using Common = decltype(First + Bound);
  const Common Low = Down ? Common(Bound) : Common(First);
  const Common High = Down ? Common(First) : Common(Bound);
  const bool Runs = Inclusive ? Low <= High : Low < High;
  const Index Width = Index(High) - Index(Low) - (Inclusive ? 0 : 1);
  return {Index(First), Down ? Index(0) - Index(Step) : Index(Step),
          Runs && Index(Step) ? Width / Index(Step) + 1 : 0};
}

/// The nest of no loops.
struct Point {
  CULOOM_SHARED Count size() const { return 1; }
  template <class Visitor, class... Counters>
  CULOOM_DEVICE void visit(Count, Visitor &&Visit, Counters... Values) const {
    Visit(Values...);
  }
};

/// A rectangular nest: its innermost loop, and the nest around that.
template <class Outer, class Counter> struct Nest {
  static constexpr bool IsFlat = std::is_same_v<Outer, Point>;
  using Index = typename Range<Counter>::Index;

  Outer Lead;
  Range<Counter> Last;

  CULOOM_SHARED Count size() const { return Lead.size() * Last.Trips; }

  /// Calls \p Visit with the counters of the iteration numbered \p Linear.
  template <class Visitor, class... Counters>
  CULOOM_DEVICE void visit(Count Linear, Visitor &&Visit,
                           Counters... Inner) const {
    const Count Row = IsFlat ? 0 : Linear / Last.Trips;
    Lead.visit(Row, Visit, Last.at(Index(Linear - Row * Last.Trips)), Inner...);
  }
};

template <class Loops> CULOOM_SHARED Loops asNest(const Loops &Given) {
  return Given;
}
template <class Counter>
CULOOM_SHARED Nest<Point, Counter> asNest(const Range<Counter> &Loop) {
  return {{}, Loop};
}

template <class Outer> CULOOM_SHARED Outer nestInside(Outer Lead) {
  return Lead;
}
template <class Outer, class Counter, class... Rest>
CULOOM_SHARED auto nestInside(Outer Lead, Range<Counter> Next, Rest... Inner) {
  return nestInside(Nest<Outer, Counter>{Lead, Next}, Inner...);
}

} // namespace detail

/// The counter of `for (i = First; i < Bound; i += Step)`, and likewise for
/// `<=`, and for `>` and `>=` with `-=`.
template <class Counter, class Limit>
CULOOM_SHARED Range<Counter> below(Counter First, Limit Bound, Count Step = 1) {
  return detail::makeRange<false, false>(First, Bound, Step);
}
template <class Counter, class Limit>
CULOOM_SHARED Range<Counter> upTo(Counter First, Limit Bound, Count Step = 1) {
  return detail::makeRange<false, true>(First, Bound, Step);
}
template <class Counter, class Limit>
CULOOM_SHARED Range<Counter> above(Counter First, Limit Bound, Count Step = 1) {
  return detail::makeRange<true, false>(First, Bound, Step);
}
template <class Counter, class Limit>
CULOOM_SHARED Range<Counter> downTo(Counter First, Limit Bound,
                                    Count Step = 1) {
  return detail::makeRange<true, true>(First, Bound, Step);
}

/// The counter of `for (i = Start; i-- > Bound;)`.
template <class Counter, class Limit>
CULOOM_SHARED Range<Counter> countdown(Counter Start, Limit Bound) {
  Range<Counter> Result = culoom::above(Start, Bound);
  --Result.First;
  return Result;
}

/// An integer or a pointer, \p Distance further on. It wraps as the loop's own
/// steps would.
template <class Value, class Amount>
CULOOM_SHARED Value stepped(Value Start, Amount Distance) {
  if constexpr (std::is_pointer_v<Value>)
    return Start + static_cast<long long>(Distance);
  else
    return Value(Count(Start) + Count(Distance));
}

/// Nested loops, outermost first.
template <class... Counters> CULOOM_SHARED auto nest(Range<Counters>... Loops) {
  return detail::nestInside(detail::Point(), Loops...);
}

} // namespace culoom

#endif // CULOOM_RUNTIME_RANGE_CUH
