//===- ErasedLoop.cuh - A generated struct, without its type --------------===//
//
// For each region, generated code has a struct whose fields are the region's
// variables, and whose members are:
//
//   NeedsScratch            whether any kernel reduces or returns scalars
//   ReturnsScalars          whether any scalar is read after the region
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

#include "../device/Kernels.cuh"
#include "../verify/Results.cuh"

namespace culoom {

class Region;

namespace detail {

struct ErasedLoop {
  void *Work;
  std::size_t Bytes;
  bool NeedsScratch, ReturnsScalars;
  /// The kernel that calls `runInOrder`.
  const void *InOrder;
  void (*DescribeArrays)(void *, Region &), (*LaunchKernels)(void *, Region &);
  Results (*ListResults)(void *);
};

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

template <class Loop> ErasedLoop eraseType(Loop &Work) {
  return {&Work,
          sizeof Work,
          Loop::NeedsScratch,
          Loop::ReturnsScalars,
          detail::inOrderKernel(detail::packed(Work, 0)),
          [](void *Erased, Region &Running) {
            static_cast<Loop *>(Erased)->describeArrays(Running);
          },
          [](void *Erased, Region &Running) {
            static_cast<Loop *>(Erased)->launchKernels(Running);
          },
          [](void *Erased) {
            return detail::resultsOf(*static_cast<Loop *>(Erased), 0);
          }};
}

} // namespace detail
} // namespace culoom

#endif // CULOOM_RUNTIME_HOST_ERASEDLOOP_CUH
