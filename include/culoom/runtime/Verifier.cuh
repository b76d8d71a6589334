//===- Verifier.cuh - Runs a region both ways -----------------------------===//
//
// One device thread runs the original statements first, on a second set of
// fields and on copies of the written arrays. Both ways so use the device's
// math, and a broken clause is found before anything of the user's is written.
//
//===----------------------------------------------------------------------===//

#ifndef CULOOM_RUNTIME_VERIFIER_CUH
#define CULOOM_RUNTIME_VERIFIER_CUH

#include "Results.cuh"
#include "Scratch.cuh"
#include "Staging.cuh"
#include "Watch.cuh"
#include <cstdio>
#include <cstdlib>

namespace culoom::detail {

class Verifier {
public:
  /// The arrays are where the kernels find them, and their fields in \p Work.
  Verifier(const char *File, int Line, const std::list<Array> &Arrays,
           Results Listed, const void *Work, std::size_t WorkBytes,
           cudaStream_t Queue)
      : File(File), Line(Line), Arrays(Arrays), Listed(std::move(Listed)),
        Queue(Queue), Memory(Queue, false, nullptr, 0),
        Work(static_cast<const char *>(Work)), Reference(WorkBytes) {}

  /// Launches \p InOrder. Like `compare`, it returns cudaErrorAssert if it has
  /// reported a fault.
  cudaError_t runInOrder(const void *InOrder,
                         const std::vector<Cursor> &Cursors,
                         const std::vector<std::pair<char **, Count>> &Rooms) {
    for (const auto &[Field, Bytes] : Rooms)
      allocate(most(Bytes, Count(16)), *Field);
    std::memcpy(Reference.data(), Work, Reference.size());
    char *Outcome = nullptr;
    Watch Watcher;
    if (!allocate(Reference.size(), Outcome) || !copyArrays(Cursors) ||
        !prepare(Watcher))
      return Failure;
    void *Arguments[] = {Reference.data(), static_cast<void *>(&Outcome),
                         &Watcher};

    if (succeeds(cudaMemcpyAsync(Outcome, Work, Reference.size(),
                                 cudaMemcpyDefault, Queue)) &&
        succeeds(cudaLaunchKernel(InOrder, 1, 1, Arguments, 0, Queue)) &&
        clausesHold(Watcher))
      Reference = fetch(Count(Outcome), Reference.size());
    return Failure;
  }

  /// Call it once the kernels have been launched.
  cudaError_t compare() {
    measureTerms();
    for (const Result &Each : Listed.Written) {
      if (Failure)
        break;
      if (Each.Name) {
        compare(Each, Each.Name, static_cast<const char *>(Each.Field),
                twinOf(Each.Field), 0, 1, 0);
      } else if (const Array &Own = arrayOf(Arrays, Each.Field);
                 Own.isTouched()) {
        const Count Begin = beginOf(Own), Bytes = Own.end() - Own.begin();
        const std::vector<char> Got = fetch(Begin, Bytes),
                                Wanted = fetch(Begin + shiftOf(Own), Bytes);
        if (!Failure)
          compare(Each, Own.Name, Got.data(), Wanted.data(),
                  indexOf(Own, Begin), Bytes / Own.ElementBytes,
                  Own.ElementBytes);
      }
    }
    return Failure;
  }

private:
  /// Arrays that overlap, of which one is written, and how far their copy is.
  struct Copy {
    Count Begin, End, Shift;
  };

  bool succeeds(cudaError_t Code) {
    Failure = Failure ? Failure : Code;
    return !Failure;
  }
  bool allocate(Count Bytes, char *&Fresh) {
    return succeeds(Memory.allocate(Bytes, Fresh));
  }
  std::vector<char> fetch(Count Address, Count Bytes) {
    std::vector<char> Values(Bytes);
    succeeds(cudaMemcpyAsync(Values.data(), reinterpret_cast<void *>(Address),
                             Bytes, cudaMemcpyDefault, Queue));
    succeeds(cudaStreamSynchronize(Queue));
    return Values;
  }

  static Count pointerIn(const void *Field) {
    return Count(readNumber<Count>(static_cast<const char *>(Field)));
  }
  char *twinOf(const void *Field) {
    return &Reference[static_cast<const char *>(Field) - Work];
  }

  static Count beginOf(const Array &Of) { return Of.begin() + Of.moved(); }
  static Count endOf(const Array &Of) { return Of.end() + Of.moved(); }
  static long long indexOf(const Array &In, Count Address) {
    return static_cast<long long>(
        floorQuotient(static_cast<long long>(Address - pointerIn(In.Field)),
                      In.ElementBytes));
  }
  Count shiftOf(const Array &Of) const {
    for (const Copy &Each : Copies)
      if (Of.isTouched() && Each.Begin <= beginOf(Of) && beginOf(Of) < Each.End)
        return Each.Shift;
    return 0;
  }

  bool copyArrays(const std::vector<Cursor> &Cursors) {
    for (const Array &Written : Arrays) {
      if (!Written.isWritten() || shiftOf(Written))
        continue;
      Copy Own{beginOf(Written), endOf(Written), 0};
      for (std::size_t Round = 0; Round < Arrays.size(); ++Round)
        for (const Array &Each : Arrays)
          if (Each.isTouched() && beginOf(Each) < Own.End &&
              Own.Begin < endOf(Each))
            Own = {least(Own.Begin, beginOf(Each)), most(Own.End, endOf(Each)),
                   0};
      char *Fresh = nullptr;
      const Count Skew = Own.Begin % 256;
      if (!allocate(Own.End - Own.Begin + Skew, Fresh) ||
          !succeeds(
              cudaMemcpyAsync(Fresh + Skew, reinterpret_cast<void *>(Own.Begin),
                              Own.End - Own.Begin, cudaMemcpyDefault, Queue)))
        return false;
      Own.Shift = Count(Fresh + Skew) - Own.Begin;
      Copies.push_back(Own);
    }
    for (const Array &Each : Arrays) {
      const Count Moved = pointerIn(Each.Field) + shiftOf(Each);
      std::memcpy(twinOf(Each.Field), &Moved, sizeof Moved);
    }
    for (const Cursor &Each : Cursors)
      std::memcpy(twinOf(Each.Field), twinOf(Each.Start), sizeof(Count));
    return true;
  }

  bool prepare(Watch &Watcher) {
    for (const auto &[Field, Loop, GrainBytes] : Listed.Subjects) {
      const Array &Own = arrayOf(Arrays, Field);
      Subject &Each = Subjects.emplace_back();
      if (!Own.isTouched())
        continue;
      Each.Begin = beginOf(Own) + shiftOf(Own);
      Each.End = endOf(Own) + shiftOf(Own);
      Each.GrainBytes = GrainBytes;
      const Count Bytes =
          (Each.End - Each.Begin) / GrainBytes * 2 * sizeof(Count);
      char *Stamps = nullptr;
      if (Loop && !(allocate(Bytes, Stamps) &&
                    succeeds(cudaMemsetAsync(Stamps, 0, Bytes, Queue))))
        return false;
      Each.Stamps = reinterpret_cast<Count *>(Stamps);
    }
    char *Fresh = nullptr;
    const Count Bytes = Subjects.size() * sizeof(Subject);
    if (Bytes && allocate(Bytes, Fresh))
      succeeds(cudaMemcpyAsync(Fresh, Subjects.data(), Bytes, cudaMemcpyDefault,
                               Queue));
    Watcher.Subjects = reinterpret_cast<Subject *>(Fresh);
    return !Failure;
  }

  bool clausesHold(const Watch &Watcher) {
    const Subject *Next = Watcher.Subjects;
    for (const Results::Watched &Each : Listed.Subjects) {
      Subject Found;
      std::memcpy(&Found, fetch(Count(Next++), sizeof Found).data(),
                  sizeof Found);
      if (Failure || !Found.IsBroken)
        continue;
      const Array &Own = arrayOf(Arrays, Each.Field);
      const long long Index = indexOf(Own, Found.Address - shiftOf(Own));
      if (Found.Earlier)
        std::fprintf(stderr,
                     "%s:%d: culoom: independent is false: iterations %llu and "
                     "%llu of the loop over %s, counted from 0, meet in "
                     "%s[%lld]\n",
                     File, Line, Found.Earlier - Found.RunStart,
                     Found.Iteration - Found.RunStart, Each.Loop, Own.Name,
                     Index);
      else
        std::fprintf(stderr, "%s:%d: culoom: %s[%lld] is outside its extent\n",
                     File, Line, Own.Name, Index);
      Failure = cudaErrorAssert;
    }
    return !Failure;
  }

  static long double largestOf(const Numbers &Part, const char *Elements,
                               Count Length, Count Pitch) {
    long double Largest = 0;
    for (Count At = 0; Part.Epsilon && At < Length * Part.Length; ++At)
      if (const long double Size =
              std::fabs(Part.Read(Elements + At / Part.Length * Pitch +
                                  Part.Offset + At % Part.Length * Part.Bytes));
          std::isfinite(Size))
        Largest = most(Largest, Size);
    return Largest;
  }

  void measureTerms() {
    for (const Result &Each : Listed.Terms)
      if (const Array &Own = arrayOf(Arrays, Each.Field); Own.isTouched()) {
        const Count Bytes = Own.end() - Own.begin(),
                    Length = Bytes / Own.ElementBytes;
        MostTerms = most(MostTerms, Length);
        LargestTerm =
            most(LargestTerm, largestOf(Each.Parts.front(),
                                        fetch(beginOf(Own), Bytes).data(),
                                        Length, Own.ElementBytes));
      }
  }

  /// How far apart regrouping may put two values. Each addition may err by half
  /// a step, and terms may cancel.
  long double marginOf(const Numbers &Part, const char *Wanted, Count Length,
                       Count Pitch) const {
    const char *Given = std::getenv("CULOOM_TOLERANCE");
    const double Share =
        Given && *Given
            ? std::strtod(Given, nullptr)
            : most(std::sqrt(Part.Epsilon),
                   Part.Epsilon / 2 * double(MostTerms) / double(Length));
    return Share * most(largestOf(Part, Wanted, Length, Pitch),
                        Length == 1 ? LargestTerm : 0);
  }

  bool agree(const Numbers &Part, const char *Got, const char *Wanted,
             long double Margin) const {
    if (!std::memcmp(Got, Wanted, Part.Bytes))
      return true;
    if (!Part.Read)
      return false;
    const long double Left = Part.Read(Got), Right = Part.Read(Wanted);
    if (Part.ArePointers)
      return std::any_of(Copies.begin(), Copies.end(), [&](const Copy &Each) {
        return pointerIn(Got) + Each.Shift == pointerIn(Wanted);
      });
    return Left == Right || std::fabs(Left - Right) <= Margin ||
           (std::isnan(Left) && std::isnan(Right));
  }

  /// \p Pitch is 0 for a scalar.
  void compare(const Result &Each, const char *Name, const char *Got,
               const char *Wanted, long long First, Count Length, Count Pitch) {
    std::vector<long double> Margins;
    for (const Numbers &Part : Each.Parts)
      Margins.push_back(Each.Allowed && Part.Epsilon
                            ? marginOf(Part, Wanted, Length, Pitch)
                            : 0);
    for (Count Index = 0; Index < Length; ++Index) {
      const long double *Margin = Margins.data();
      for (const Numbers &Part : Each.Parts) {
        for (Count Number = 0; Number < Part.Length; ++Number)
          if (const Count At =
                  Index * Pitch + Part.Offset + Number * Part.Bytes;
              !agree(Part, Got + At, Wanted + At, *Margin)) {
            std::fprintf(stderr, "%s:%d: culoom: %s", File, Line, Name);
            if (Pitch)
              std::fprintf(stderr, "[%lld]", First + (long long)Index);
            return report(Each, Part, Number, Got + At, Wanted + At);
          }
        ++Margin;
      }
    }
  }

  /// Ends the line that names a difference.
  void report(const Result &Each, const Numbers &Part, Count Number,
              const char *Got, const char *Wanted) {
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
        MayDiffer       ? "; that is no error, since a regrouped sum decides it"
        : Each.IsFolded ? "; the operation under reduce may not be associative"
        : !Part.Epsilon ? ""
        : Each.Allowed
            ? "; CULOOM_TOLERANCE sets how far regrouping may move it"
            : "; -fmad=false rules out fused multiply-add as the cause");
    if (!MayDiffer)
      Failure = cudaErrorAssert;
  }

  const char *File;
  int Line;
  const std::list<Array> &Arrays;
  Results Listed;
  cudaStream_t Queue;
  Arena Memory;
  const char *Work;
  /// The fields of the run in order.
  std::vector<char> Reference;
  std::vector<Copy> Copies;
  std::vector<Subject> Subjects;
  Count MostTerms = 0;
  long double LargestTerm = 0;
  cudaError_t Failure = cudaSuccess;
};

} // namespace culoom::detail

#endif // CULOOM_RUNTIME_VERIFIER_CUH
