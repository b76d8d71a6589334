//===- Comparer.cuh - Whether two runs of a region agree ------------------===//

#ifndef CULOOM_RUNTIME_VERIFY_COMPARER_CUH
#define CULOOM_RUNTIME_VERIFY_COMPARER_CUH

#include "../host/Array.cuh"
#include "Results.cuh"
#include <cstdio>
#include <cstdlib>

namespace culoom::detail {

/// Takes values in the host's memory: those that the kernels got, and those
/// that are wanted. Prints the first difference in each result.
class Comparer {
public:
  Comparer(const char *File, int Line, double Epsilon)
      : File(File), Line(Line), Epsilon(Epsilon) {}

  /// Notes the size of an array of terms.
  void measure(const Result &Each, const Array &Own, const char *Values) {
    MostTerms = most(MostTerms, lengthOf(Own));
    LargestTerm = most(LargestTerm, largestOf(Each.Parts[0], Values, &Own));
  }

  /// \p Own is null for a scalar. Returns false for a difference that is an
  /// error.
  CULOOM_RARE bool accepts(const Result &Each, const Array *Own,
                           const char *Got, const char *Wanted) const {
    Vector<long double> Margins;
    for (const Numbers &Part : Each.Parts)
      Margins.add(
          Each.Allowed && Part.Epsilon ? marginOf(Each, Part, Wanted, Own) : 0);
    const Count Length = Own ? lengthOf(*Own) : 1,
                Pitch = Own ? Own->ElementBytes : 0;
    const Int First = Own ? (Own->begin() - Own->address(0)) / Int(Pitch) : 0;
    for (Count Index = 0; Index < Length; ++Index) {
      const long double *Margin = Margins.begin();
      for (const Numbers &Part : Each.Parts) {
        for (Count Number = 0; Number < Part.Length; ++Number)
          // Another thread may be writing between the region's elements.
          if (const Count At =
                  Index * Pitch + Part.Offset + Number * Part.Bytes;
              !agree(Part, Got + At, Wanted + At, *Margin) &&
              (!Own || Own->lattice().has(First + Index))) {
            std::fprintf(stderr, "%s:%d: culoom: %s", File, Line,
                         Own ? Own->Name : Each.Name);
            if (Own)
              std::fprintf(stderr, "[%lld]", (long long)(First + Index));
            return report(Each, Part, Number, Got + At, Wanted + At);
          }
        ++Margin;
      }
    }
    return true;
  }

  /// How far the reference's copies of arrays are from the kernels'. Pointers
  /// may differ by that.
  Vector<Count> Shifts;

private:
  static Count lengthOf(const Array &Own) {
    return Count((Own.end() - Own.begin()) / Own.ElementBytes);
  }

  CULOOM_RARE static long double
  largestOf(const Numbers &Part, const char *Elements, const Array *Own) {
    const Count Length = Own ? lengthOf(*Own) : 1,
                Pitch = Own ? Own->ElementBytes : 0;
    long double Largest = 0;
    for (Count At = 0; Part.Epsilon && At < Length * Part.Length; ++At)
      if (const long double Size =
              std::fabs(Part.Read(Elements + At / Part.Length * Pitch +
                                  Part.Offset + At % Part.Length * Part.Bytes));
          std::isfinite(Size))
        Largest = most(Largest, Size);
    return Largest;
  }

  /// How far apart rounding may put two values. Each addition may err by half a
  /// step, and terms may cancel, as in a residual.
  CULOOM_RARE long double marginOf(const Result &Each, const Numbers &Part,
                                   const char *Wanted, const Array *Own) const {
    constexpr int CancelledSteps = 64;
    const Count Length = Own ? lengthOf(*Own) : 1;
    const bool IsTotal = Length == 1 && Each.Allowed != Rounded;
    const long double Largest =
        most(largestOf(Part, Wanted, Own), IsTotal ? LargestTerm : 0);
    if (const char *Given = std::getenv("CULOOM_TOLERANCE"); Given && *Given)
      return std::strtod(Given, nullptr) * Largest;
    const double Step = most(Part.Epsilon, Epsilon),
                 Terms = Each.Allowed == Rounded ? 0 : double(MostTerms);
    return most(most(std::sqrt(Step), Step / 2 * Terms / double(Length)) *
                    Largest,
                least(CancelledSteps * Step, std::sqrt(Step)) * LargestTerm);
  }

  CULOOM_RARE bool agree(const Numbers &Part, const char *Got,
                         const char *Wanted, long double Margin) const {
    if (!std::memcmp(Got, Wanted, Part.Bytes))
      return true;
    if (!Part.Read)
      return false;
    if (Part.ArePointers) {
      for (const Count Shift : Shifts)
        if (Count(Part.Read(Got)) + Shift == Count(Part.Read(Wanted)))
          return true;
      return false;
    }
    const long double Left = Part.Read(Got), Right = Part.Read(Wanted);
    return Left == Right || std::fabs(Left - Right) <= Margin ||
           (std::isnan(Left) && std::isnan(Right));
  }

  /// Ends the line that names a difference. Returns whether it is allowed.
  CULOOM_RARE static bool report(const Result &Each, const Numbers &Part,
                                 Count Number, const char *Got,
                                 const char *Wanted) {
    std::fprintf(stderr, Part.Length > 1 ? "%s[%llu]" : "%s", Part.Name,
                 Number);
    const int Digits = !Part.Epsilon ? 20 : Part.Bytes > 4 ? 17 : 9;
    if (Part.Read)
      std::fprintf(stderr, " is %.*Lg in parallel, but %.*Lg in order", Digits,
                   Part.Read(Got), Digits, Part.Read(Wanted));
    else
      std::fputs(" has other bytes in parallel than in order", stderr);
    const bool MayDiffer =
        Each.Allowed == Steered || (Each.Allowed && !Part.Read);
    std::fprintf(
        stderr, "%s\n",
        MayDiffer       ? "; that is no error, since a rounded value decides it"
        : Each.IsFolded ? "; the operation under reduce may not be associative"
        : !Part.Epsilon ? ""
        : Each.Allowed
            ? "; CULOOM_TOLERANCE sets how far rounding may move it"
            : "; -fmad=false and no fast math rule out rounding as the cause");
    return MayDiffer;
  }

  const char *File;
  int Line;
  /// The spacing at 1 of the region's coarsest arithmetic, if it matters.
  double Epsilon;
  Count MostTerms = 0;
  long double LargestTerm = 0;
};

} // namespace culoom::detail

#endif // CULOOM_RUNTIME_VERIFY_COMPARER_CUH
