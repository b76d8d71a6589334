//===- Results.cuh - What CULOOM_VERIFY compares and watches --------------===//

#ifndef CULOOM_RUNTIME_VERIFY_RESULTS_CUH
#define CULOOM_RUNTIME_VERIFY_RESULTS_CUH

#include "../Range.cuh"
#include "../host/Vector.cuh"
#include <cmath>
#include <cstring>

// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming)
struct __half;
struct __nv_bfloat16;
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)

namespace culoom {

/// How a result may differ between the two orders.
enum Latitude {
  Exact,
  Rounded,   ///< Its floating-point values may come from a fused multiply-add,
             ///< a division or a math function.
  Regrouped, ///< They come from a regrouped sum.
  Steered    ///< A comparison with either kind of value decides it.
};

namespace detail {

/// Some numbers of one type, side by side within an element.
struct Numbers {
  const char *Name;
  std::size_t Offset, Bytes, Length;
  /// Null for a type of which only the bytes are known.
  long double (*Read)(const char *);
  /// The spacing of floating-point values at 1. For any other type, 0.
  double Epsilon;
  bool ArePointers;
};

template <class Number> long double readNumber(const char *Bytes) {
  Number Value;
  std::memcpy(&Value, Bytes, sizeof Value);
  return static_cast<long double>(Value);
}

/// Reads a 16-bit float, whose own header the user may not have included.
template <int Fraction> long double readNarrow(const char *Bytes) {
  const int Bits = int(readNumber<unsigned short>(Bytes)),
            Top = 0x7fff >> Fraction, Exponent = Bits >> Fraction & Top,
            Digits = Bits & ((1 << Fraction) - 1);
  const double Size = Exponent == Top
                          ? (Digits ? std::nan("") : HUGE_VAL)
                          : std::ldexp(Digits + (Exponent ? 1 << Fraction : 0),
                                       most(Exponent, 1) - Top / 2 - Fraction);
  return Bits >> 15 ? -Size : Size;
}

/// What a complex number is made of. Any other type is itself.
template <class Type, class = void> struct RealOf {
  using Real = Type;
};
template <class Type>
struct RealOf<Type, std::enable_if_t<sizeof(std::declval<Type>().imag()) * 2 ==
                                     sizeof(Type)>> {
  using Real = std::decay_t<decltype(std::declval<Type>().imag())>;
};

template <class Type> Numbers numbersOf(const char *Name, std::size_t Offset) {
  using Number =
      typename RealOf<std::remove_cv_t<std::remove_all_extents_t<Type>>>::Real;
  // NOLINTNEXTLINE(bugprone-sizeof-expression): it may be an array.
  const std::size_t Length = sizeof(Type) / (sizeof(Number));
  Numbers Result{Name,    Offset, sizeof(Number),           Length,
                 nullptr, 0,      std::is_pointer_v<Number>};
  if constexpr (std::is_same_v<Number, __half> ||
                std::is_same_v<Number, __nv_bfloat16>) {
    constexpr int Fraction = std::is_same_v<Number, __half> ? 10 : 7;
    Result.Read = readNarrow<Fraction>;
    Result.Epsilon = std::ldexp(1., -Fraction);
  } else if constexpr (std::is_pointer_v<Number>) {
    Result.Read = readNumber<Count>;
  } else if constexpr (std::is_arithmetic_v<Number> || std::is_enum_v<Number>) {
    Result.Read = readNumber<Number>;
    if (std::is_floating_point_v<Number>)
      Result.Epsilon = std::ldexp(1., sizeof(Number) == 4 ? -23 : -52);
  }
  return Result;
}

struct Result {
  /// Null for an array, which Field points to. A scalar is Field.
  const char *Name;
  const void *Field;
  Latitude Allowed;
  Vector<Numbers> Parts;
  bool IsFolded = false;

  /// Whether two values have other bytes outside their padding.
  bool differs(const char *Left, const char *Right) const {
    for (const Numbers &Part : Parts)
      if (std::memcmp(Left + Part.Offset, Right + Part.Offset,
                      Part.Bytes * Part.Length) != 0)
        return true;
    return false;
  }
};

} // namespace detail

/// Where a member of this type is. It may be packed, so that no typed pointer
/// leads to it.
template <class Type> struct Member {
  const volatile void *Address;
};

/// Generated code lists what a region writes, and what its clauses assert.
class Results {
public:
  template <class Element> struct Entry {
    detail::Result &Own;
    Results &All;

    /// Compares a struct by its members, and so not its padding.
    template <class Locator> Entry member(const char *Name, Locator Locate) {
      alignas(Element) static char Sample[sizeof(Element)];
      if (!*Own.Parts[0].Name)
        Own.Parts = {};
      Own.Parts.add(numbersAt(
          Name, Locate(*reinterpret_cast<Element *>(Sample)), Sample));
      return *this;
    }
    /// The `reduce` clause.
    Entry folded() {
      Own.IsFolded = true;
      return *this;
    }
    template <class... Rows> void terms(Rows *const &...Fields) {
      All.terms(Fields...);
    }
  };

  template <class Row> auto array(Row *const &Field, Latitude Allowed = Exact) {
    return add<std::remove_all_extents_t<Row>>(nullptr, &Field, Allowed);
  }
  template <class Value>
  auto scalar(const char *Name, Value &Field, Latitude Allowed = Exact) {
    return add<Value>(Name, &Field, Allowed);
  }
  /// An array whose values go into results that are not exact.
  template <class First, class Second, class... Rest>
  void terms(First *const &One, Second *const &Other, Rest *const &...Fields) {
    terms(One);
    terms(Other, Fields...);
  }
  template <class Row> void terms(Row *const &Field) {
    Terms.add({nullptr,
               &Field,
               Exact,
               {detail::numbersOf<std::remove_all_extents_t<Row>>("", 0)}});
  }
  /// Says that some arithmetic has only so many significant bits, which is
  /// fewer than a result has.
  void precision(int Bits) { Epsilon = std::ldexp(1., 1 - Bits); }
  void unverifiable(const char *Why) { Obstacle = Why; }

  /// Adds an array to those that the Watch checks, which it knows by their
  /// order. \p Loop names the counter of the loop that is under `independent`.
  template <class Row>
  void watch(Row *const &Field, const char *Loop = nullptr) {
    using Element = std::remove_all_extents_t<Row>;
    CheckedArrays.add(
        {&Field, Loop, std::is_scalar_v<Element> ? sizeof(Element) : 1});
  }

  // The rest is for the runtime.

  struct Check {
    const void *Field;
    const char *Loop;
    Count GrainBytes;
  };
  detail::Vector<detail::Result> Written, Terms;
  detail::Vector<Check> CheckedArrays;
  const char *Obstacle = nullptr;
  double Epsilon = 0;

private:
  template <class Type>
  static detail::Numbers numbersAt(const char *Name, Member<Type> Found,
                                   const char *Start) {
    return detail::numbersOf<Type>(Name, Count(Found.Address) - Count(Start));
  }
  template <class Type>
  static detail::Numbers numbersAt(const char *Name, Type *Found,
                                   const char *Start) {
    return numbersAt(Name, Member<Type>{Found}, Start);
  }

  template <class Element>
  Entry<Element> add(const char *Name, const void *Field, Latitude Allowed) {
    Written.add({Name, Field, Allowed, {detail::numbersOf<Element>("", 0)}});
    return {Written.last(), *this};
  }
};

} // namespace culoom

#endif // CULOOM_RUNTIME_VERIFY_RESULTS_CUH
