//===- Staging.cuh - Copies of memory that the GPU can't reach ------------===//
//
// All between an array's lowest and highest element may be read, but only the
// elements that the loop writes may be written. Where those are whole boxes,
// the boxes are copied back. Otherwise the bytes that changed are.
//
//===----------------------------------------------------------------------===//

#ifndef CULOOM_RUNTIME_STAGING_CUH
#define CULOOM_RUNTIME_STAGING_CUH

#include "Array.cuh"
#include <algorithm>
#include <list>

namespace culoom::detail {

class Staging {
public:
  /// Lays out the arrays that need a copy. Those that overlap share one.
  explicit Staging(std::list<Array> &Arrays) {
    std::vector<Array *> Copied;
    for (Array &Each : Arrays)
      if (Each.isTouched() && !Each.DeviceReaches)
        Copied.push_back(&Each);
    std::sort(Copied.begin(), Copied.end(),
              [](const Array *Left, const Array *Right) {
                return Left->begin() < Right->begin();
              });
    for (Array *Each : Copied) {
      if (Segments.empty() || Each->begin() >= Segments.back().End)
        Segments.push_back({Each->begin(), Each->end(), 0, {}, {}});
      Segments.back().End = higher(Segments.back().End, Each->end());
      Segments.back().Members.push_back(Each);
    }
    for (Segment &Each : Segments) {
      Each.Offset = Bytes + std::size_t(Each.Begin % 16);
      Bytes = divideUp(Each.Offset + Each.size(), Alignment) * Alignment;
    }
  }

  /// The device memory needed.
  std::size_t size() const { return Bytes; }

  /// Fills \p Memory, and points the arrays at it.
  cudaError_t copyIn(char *Memory, cudaStream_t Queue) {
    Buffer = Memory;
    for (Segment &Each : Segments) {
      bool NeedsOldValues = false, HasGaps = false;
      for (const Array *Member : Each.Members) {
        Member->relocate(Int(std::uintptr_t(Buffer + Each.Offset)) -
                         Each.Begin);
        NeedsOldValues |= Member->NeedsOldValues;
        HasGaps |= Member->HasGaps;
      }
      if (!NeedsOldValues)
        continue;
      const char *From = pointer(Each.Begin);
      if (HasGaps) {
        // Another thread may be changing the gaps: compare with what was sent.
        Each.Before.resize(Each.size());
        if (cudaError_t Code = read(Each, Each.Before.data(), Queue))
          return Code;
        From = Each.Before.data();
      }
      BytesIn += Each.size();
      if (cudaError_t Code =
              cudaMemcpyAsync(Buffer + Each.Offset, From, Each.size(),
                              cudaMemcpyDefault, Queue))
        return Code;
    }
    return cudaSuccess;
  }

  cudaError_t copyBack(cudaStream_t Queue) {
    for (Segment &Each : Segments)
      for (Array *Member : Each.Members)
        if (Member->isWritten())
          if (cudaError_t Code = copyBack(Each, *Member, Queue))
            return Code;
    return cudaSuccess;
  }

  std::size_t BytesIn = 0, BytesOut = 0;

private:
  struct Segment {
    Int Begin, End;
    std::size_t Offset;
    std::vector<Array *> Members;
    std::vector<char> Before;

    std::size_t size() const { return std::size_t(End - Begin); }
  };

  static constexpr std::size_t Alignment = 256;

  static char *pointer(Int Address) {
    return reinterpret_cast<char *>(std::uintptr_t(Address));
  }

  static cudaError_t copyAndWait(void *Into, const void *From, std::size_t Size,
                                 cudaStream_t Queue) {
    const cudaError_t Code =
        cudaMemcpyAsync(Into, From, Size, cudaMemcpyDefault, Queue);
    return Code ? Code : cudaStreamSynchronize(Queue);
  }

  /// Memory that needs a copy is the host's, or another device's.
  static cudaError_t read(const Segment &From, char *Into, cudaStream_t Queue) {
    if (!From.Members.front()->HostReaches)
      return copyAndWait(Into, pointer(From.Begin), From.size(), Queue);
    std::memcpy(Into, pointer(From.Begin), From.size());
    return cudaSuccess;
  }

  /// Sorts a box's axes, smallest stride first, and merges those that continue
  /// each other. The first axis then has stride 1.
  static void simplify(std::vector<Axis> &Axes) {
    Int Corner = 0;
    for (Axis &Each : Axes) {
      Corner += (Span(Each.Stride) * Each.Index).Low;
      Each = {magnitude(Each.Stride), {0, Each.Index.High - Each.Index.Low}};
    }
    std::sort(Axes.begin(), Axes.end(),
              [](const Axis &Left, const Axis &Right) {
                return Left.Stride < Right.Stride;
              });
    Int Last = 0;
    std::vector<Axis> Outer;
    for (const Axis &Each : Axes) {
      if (Each.Stride <= Last + 1)
        Last += Each.Stride * Each.Index.High;
      else if (Each.Index.High > 0)
        Outer.push_back(Each);
    }
    Axes = {{1, {Corner, Corner + Last}}};
    Axes.insert(Axes.end(), Outer.begin(), Outer.end());
  }

  /// Calls \p Visit with the offset of each row of a simplified box.
  template <class Visitor>
  static void forEachRow(const std::vector<Axis> &Axes, std::size_t Level,
                         Int Offset, const Visitor &Visit) {
    if (Level == 0)
      return Visit(Offset + Axes[0].Index.Low);
    for (Int Index = 0; Index <= Axes[Level].Index.High; ++Index)
      forEachRow(Axes, Level - 1, Offset + Index * Axes[Level].Stride, Visit);
  }

  /// Calls \p Visit with the start and length of each run of changed bytes.
  template <class Visitor>
  static void forEachChange(const char *Before, const char *After,
                            std::size_t Size, const Visitor &Visit) {
    for (std::size_t Start = 0, End = 0; Start < Size; Start = End) {
      Start = std::mismatch(After + Start, After + Size, Before + Start).first -
              After;
      for (End = Start; End < Size && After[End] != Before[End];)
        ++End;
      if (End > Start)
        Visit(Start, End - Start);
    }
  }

  cudaError_t copyBack(const Segment &Holder, Array &Written,
                       cudaStream_t Queue) {
    const auto Copy = [&](Int Address) {
      return Buffer + Holder.Offset + std::size_t(Address - Holder.Begin);
    };
    const auto RowBytes = [&](const std::vector<Axis> &Axes) {
      return std::size_t((Axes[0].Index.High - Axes[0].Index.Low + 1) *
                         Written.ElementBytes);
    };
    for (std::vector<Axis> &Axes : Written.Filled)
      simplify(Axes);
    if (!Written.HasGaps && Written.Filled.size() == 1 &&
        Written.Filled[0].size() == 1) {
      const Int Begin = Written.address(Written.Filled[0][0].Index.Low);
      BytesOut += RowBytes(Written.Filled[0]);
      return cudaMemcpyAsync(pointer(Begin), Copy(Begin),
                             RowBytes(Written.Filled[0]), cudaMemcpyDefault,
                             Queue);
    }

    const Int Begin = Written.begin();
    std::vector<char> After(std::size_t(Written.end() - Begin));
    BytesOut += After.size();
    cudaError_t Code =
        copyAndWait(After.data(), Copy(Begin), After.size(), Queue);
    const auto Put = [&](std::size_t Start, std::size_t Size) {
      if (Code)
        return;
      if (Written.HostReaches)
        std::memcpy(pointer(Begin) + Start, &After[Start], Size);
      else
        Code = cudaMemcpyAsync(pointer(Begin) + Start, Copy(Begin) + Start,
                               Size, cudaMemcpyDefault, Queue);
    };
    if (Written.HasGaps)
      forEachChange(&Holder.Before[std::size_t(Begin - Holder.Begin)],
                    After.data(), After.size(), Put);
    else
      for (const std::vector<Axis> &Axes : Written.Filled)
        forEachRow(Axes, Axes.size() - 1, 0, [&](Int Offset) {
          Put(std::size_t(Written.address(Offset) - Begin), RowBytes(Axes));
        });
    return Code;
  }

  std::vector<Segment> Segments;
  std::size_t Bytes = 0;
  char *Buffer = nullptr;
};

} // namespace culoom::detail

#endif // CULOOM_RUNTIME_STAGING_CUH
