//===- Span.cuh - Arithmetic for the checks before a launch ---------------===//
//
// The checks run whether or not the loop would have evaluated their operands,
// so every operation here is total.
//
//===----------------------------------------------------------------------===//

#ifndef CULOOM_RUNTIME_SPAN_CUH
#define CULOOM_RUNTIME_SPAN_CUH

#include "Range.cuh"
#include <initializer_list>

namespace culoom {

/// Holds any integer of the user's, and the product of two sizes.
__extension__ typedef __int128 Int;

CULOOM_SHARED Int quotient(Int Amount, Int Divisor) {
  return Divisor ? Amount / Divisor : 0;
}
CULOOM_SHARED Int modulo(Int Amount, Int Divisor) {
  return Divisor ? Amount % Divisor : 0;
}
/// Rounds down. The divisor is positive.
CULOOM_SHARED Int floorQuotient(Int Amount, Int Divisor) {
  return (Amount < 0 ? Amount - Divisor + 1 : Amount) / Divisor;
}
CULOOM_SHARED Int lower(Int Left, Int Right) {
  return detail::least(Left, Right);
}
CULOOM_SHARED Int higher(Int Left, Int Right) {
  return detail::most(Left, Right);
}
/// For shifts. No type has more than 64 bits.
CULOOM_SHARED Int powerOfTwo(Int Exponent) {
  return Int(1) << int(higher(0, lower(Exponent, 64)));
}

namespace detail {

/// Beyond any value of a C++ integer. Bounds saturate here.
inline constexpr Int Unbounded = Int(1) << 100;

inline Int magnitude(Int Amount) { return Amount < 0 ? -Amount : Amount; }

CULOOM_COLD inline Int saturatingProduct(Int Left, Int Right) {
  constexpr Int Small = Int(1) << 50;
  if ((magnitude(Left) > Small || magnitude(Right) > Small) && Right &&
      magnitude(Left) > Unbounded / magnitude(Right))
    return (Left < 0) == (Right < 0) ? Unbounded : -Unbounded;
  return Left * Right;
}

} // namespace detail

/// Bounds, both included, on the values of an expression.
struct Span {
  Int Low, High;

  Span(Int Value = 0) : Low(Value), High(Value) {}
  Span(Int Low, Int High) : Low(Low), High(High) {}
  /// The values of a counter that rises by one.
  template <class Counter>
  Span(const Range<Counter> &Loop)
      : Low(Loop.at(0)), High(Low + Loop.Trips - 1) {}

  Span ordered() const { return Low <= High ? *this : Span(High, Low); }
  bool isWithin(Span Other) const {
    return Other.Low <= Low && High <= Other.High;
  }

  /// The bounds of a function that is monotonic in each operand.
  template <class Function>
  static Span corners(Span Left, Span Right, Function Apply) {
    Span Result = Apply(Left.Low, Right.Low);
    for (Int Corner : {Apply(Left.Low, Right.High), Apply(Left.High, Right.Low),
                       Apply(Left.High, Right.High)})
      Result = {lower(Result.Low, Corner), higher(Result.High, Corner)};
    return Result;
  }

  friend Span operator+(Span Left, Span Right) {
    return {Left.Low + Right.Low, Left.High + Right.High};
  }
  CULOOM_COLD friend Span operator*(Span Left, Span Right) {
    return corners(Left, Right, detail::saturatingProduct);
  }
};

inline Span either(Span Left, Span Right) {
  return {lower(Left.Low, Right.Low), higher(Left.High, Right.High)};
}
inline Span lowerOf(Span Left, Span Right) {
  return Span::corners(Left, Right, lower);
}
inline Span higherOf(Span Left, Span Right) {
  return Span::corners(Left, Right, higher);
}
inline Span powerOfTwoOf(Span Exponent) {
  return {powerOfTwo(Exponent.Low), powerOfTwo(Exponent.High)};
}
inline Span floorQuotientOf(Span Amount, Span Divisor) {
  return Span::corners(Amount, Divisor, floorQuotient);
}

inline Span quotientOf(Span Amount, Span Divisor) {
  if (Divisor.Low > 0 || Divisor.High < 0)
    return Span::corners(Amount, Divisor, quotient);
  return either(Amount, Divisor.Low < 0 ? Amount * Span(-1) : Span(0));
}

inline Span moduloOf(Span Amount, Span Divisor) {
  const Int Largest =
      higher(detail::magnitude(Divisor.Low), detail::magnitude(Divisor.High));
  if (Divisor.Low == Divisor.High &&
      quotient(Amount.Low, Largest) == quotient(Amount.High, Largest))
    return {modulo(Amount.Low, Largest), modulo(Amount.High, Largest)};
  return {higher(lower(Amount.Low, 0), 1 - Largest),
          lower(higher(Amount.High, 0), Largest - 1)};
}

/// The bounds of `|` and `^`.
inline Span mergedBitsOf(Span Left, Span Right) {
  const Span Both = either(Left, Right);
  Int Ones = 0;
  while (Ones < Both.High || ~Ones > Both.Low)
    Ones = 2 * Ones + 1;
  return {Both.Low < 0 ? ~Ones : 0, Ones};
}

/// The bounds of `&`.
inline Span commonBitsOf(Span Left, Span Right) {
  if (Left.Low < 0 && Right.Low < 0)
    return mergedBitsOf(Left, Right);
  return {0, lower(Left.Low < 0 ? Right.High : Left.High,
                   Right.Low < 0 ? Left.High : Right.High)};
}

/// The bounds after conversion to a type that holds \p Type.
inline Span wrappedOf(Span Value, Span Type) {
  return Value.isWithin(Type) ? Value : Type;
}

/// One dimension of a subscript.
struct Axis {
  Int Stride;
  Span Index;

  Span offsets() const {
    // Factors of 32 bits need no 128-bit products.
    if (Stride != unsigned(Stride) || Index.Low != int(Index.Low) ||
        Index.High != int(Index.High))
      return Span(Stride) * Index;
    const long long First = static_cast<long long>(Stride) * int(Index.Low),
                    Last = static_cast<long long>(Stride) * int(Index.High);
    return {detail::least(First, Last), detail::most(First, Last)};
  }
};
using Box = std::initializer_list<Axis>;

inline bool hasElements(Box Axes) {
  for (const Axis &Each : Axes)
    if (Each.Index.High < Each.Index.Low)
      return false;
  return true;
}

__attribute__((__noinline__)) inline Span spanOf(Box Axes) {
  Span Sum = 0;
  for (const Axis &Each : Axes)
    Sum = Sum + Each.offsets();
  return Sum;
}

/// Whether different indices in the box are different elements: each stride
/// steps over all that the smaller ones reach.
inline bool isOneToOne(Box Axes) {
  for (const Axis &Outer : Axes) {
    Int Reach = 0;
    for (const Axis &Inner : Axes)
      if (&Inner != &Outer &&
          detail::magnitude(Inner.Stride) <= detail::magnitude(Outer.Stride))
        Reach += detail::saturatingProduct(detail::magnitude(Inner.Stride),
                                           Inner.Index.High - Inner.Index.Low);
    if (Outer.Index.High > Outer.Index.Low &&
        Reach >= detail::magnitude(Outer.Stride))
      return false;
  }
  return true;
}

namespace detail {

/// A depth-first search for a solution of a bounded linear Diophantine
/// equation, as in NumPy's `may_share_memory`. The widest stride goes first, so
/// nested strides leave one or two candidates at each level.
class ZeroSearch {
public:
  CULOOM_COLD void add(Axis Each) {
    if (Each.Stride < 0)
      Each = {-Each.Stride, {-Each.Index.High, -Each.Index.Low}};
    IsEmpty |= Each.Index.Low > Each.Index.High;
    Axis *Own = Terms;
    while (Own != Terms + Length && Own->Stride > Each.Stride)
      ++Own;
    if (Own != Terms + Length && Own->Stride == Each.Stride) {
      Own->Index = Own->Index + Each.Index;
    } else if (Length == MaxTerms) {
      Budget = 0;
    } else if (Each.Stride) {
      for (Axis *Later = Terms + Length++; Later != Own; --Later)
        *Later = Later[-1];
      *Own = Each;
    }
  }

  /// Also true if the search takes too long.
  bool mayBeZero() { return !IsEmpty && (!Budget || mayReach(0, 0)); }

private:
  CULOOM_COLD bool mayReach(Int Wanted, unsigned Level) {
    if (Level == Length)
      return !Wanted;
    Span Rest = 0;
    for (unsigned Inner = Level + 1; Inner < Length; ++Inner)
      Rest = Rest + Terms[Inner].offsets();
    if (higher(-Rest.Low, Rest.High) > Unbounded / 2)
      return true;
    const auto [Stride, Index] = Terms[Level];
    const Int Last =
        lower(Index.High, floorQuotient(Wanted - Rest.Low, Stride));
    for (Int At = higher(Index.Low, -floorQuotient(Rest.High - Wanted, Stride));
         At <= Last; ++At)
      if (--Budget <= 0 || mayReach(Wanted - At * Stride, Level + 1))
        return true;
    return false;
  }

  static constexpr unsigned MaxTerms = 16;

  Axis Terms[MaxTerms] = {};
  unsigned Length = 0;
  int Budget = 1 << 12;
  bool IsEmpty = false;
};

} // namespace detail

/// Whether no offset in the box is 0. For a box of the differences between two
/// subscripts' indices, the subscripts then never meet.
inline bool isNeverZero(Box Axes) {
  detail::ZeroSearch Search;
  for (const Axis &Each : Axes)
    Search.add(Each);
  return !Search.mayBeZero();
}

} // namespace culoom

#endif // CULOOM_RUNTIME_SPAN_CUH
