//===- ErasedLoop.cuh - A generated struct, without its type --------------===//
//
// For each region, generated code has a struct whose fields are the region's
// variables, and whose members are:
//
//   NeedsScratch            false if no kernel reduces or returns scalars
//   ReturnsScalars          true if a scalar is read after the region
//   describeArrays(region)  lists the arrays, and what the proofs assumed
//   launchKernels(region)   the host's part
//   runTeam(team, name)     each kernel
//   runTile(tile, name)     a tiled alternative to a kernel
//   runInOrder([watch])     the original statements, for one device thread
//   describeResults(list)   what CULOOM_VERIFY compares; older output has none
//
// With its type erased, most of the host's side is compiled once and not once
// for each region.
//
//===----------------------------------------------------------------------===//

#ifndef CULOOM_RUNTIME_HOST_ERASEDLOOP_CUH
#define CULOOM_RUNTIME_HOST_ERASEDLOOP_CUH

#include "../device/Schedule.cuh"
#include "../verify/Results.cuh"

namespace culoom {

class Region;

namespace detail {

template <class Loop, class = void>
inline constexpr bool NeedsScratchFor = true;
template <class Loop>
inline constexpr bool
    NeedsScratchFor<Loop, std::void_t<decltype(Loop::NeedsScratch)>> =
        Loop::NeedsScratch;
template <class Loop, class = void>
inline constexpr bool ScalarsReturnFrom = false;
template <class Loop>
inline constexpr bool
    ScalarsReturnFrom<Loop, std::void_t<decltype(Loop::ReturnsScalars)>> =
        Loop::ReturnsScalars;

struct ErasedLoop {
  void *Work;
  std::size_t Bytes;
  bool NeedsScratch, ReturnsScalars;
  /// The kernel that calls `runInOrder`.
  const void *InOrder;
  void (*DescribeArrays)(void *, Region &), (*LaunchKernels)(void *, Region &);
  Results (*ListResults)(void *);
};

/// One of a region's kernels. Its arrays have an entry for each of TeamKinds.
struct ErasedKernel {
  static constexpr unsigned Kinds = sizeof TeamKinds / sizeof *TeamKinds;

  unsigned Flags, PartBytes;
  /// Null for a kind that the kernel doesn't allow.
  const void *Functions[Kinds];
  /// The last answer of CUDA's occupancy calculator, and its question.
  Count Occupancies[Kinds];
};

/// Defined with the kernels, which the host's side doesn't see.
template <class Loop> ErasedLoop eraseType(Loop &Work);
template <class Name, class Loop> ErasedKernel &eraseKernel(const Loop &Work);

template <class Loop>
auto resultsOf(Loop &Work, int) -> decltype(&Loop::describeResults, Results()) {
  Results Listed;
  Work.describeResults(Listed);
  return Listed;
}
template <class Loop> Results resultsOf(Loop &, long) {
  Results Listed;
  Listed.unverifiable("its code is from an older culoom; run culoom again");
  return Listed;
}

} // namespace detail
} // namespace culoom

#endif // CULOOM_RUNTIME_HOST_ERASEDLOOP_CUH
