//===- Kernels.cuh - The kernels that call a region's members -------------===//

#ifndef CULOOM_RUNTIME_DEVICE_KERNELS_CUH
#define CULOOM_RUNTIME_DEVICE_KERNELS_CUH

#include "../Concealed.cuh"
#include "../host/ErasedLoop.cuh"
#include "../verify/ClauseChecker.cuh"
#include "Team.cuh"

namespace culoom::detail {

struct NoBlockLayout {};
template <class Name>
using BlockLayoutOf = std::conditional_t<(Name::Flags & HasRooms) != 0,
                                         BlockLayout, NoBlockLayout>;
CULOOM_DEVICE const BlockLayout *addressOf(const BlockLayout &Placed) {
  return &Placed;
}
CULOOM_DEVICE const BlockLayout *addressOf(const NoBlockLayout &) {
  return nullptr;
}

/// The second argument of `__launch_bounds__`. With 0, ptxas may spill a few
/// registers to fit another block on a multiprocessor. Fused nests, scans, rows
/// and reductions with large parts, such as an argmax, are slower for that.
template <class Name, TeamKind Kind>
inline constexpr int LeastBlocks =
    (Name::Flags & (Fused | Scans)) != 0 || Name::PartBytes >= 32 ||
    (Kind != ByRegisters && Name::Flags & ByLanes);

template <class Parameter, class Name, TeamKind Kind>
__global__ void __launch_bounds__(MostThreads<Kind>, LeastBlocks<Name, Kind>)
    kernel(Parameter Given, const __grid_constant__ Schedule Chosen,
           const __grid_constant__ KernelScratch Memory,
           const __grid_constant__ BlockLayoutOf<Name> Placed) {
  Team<Kind, !(Name::Flags & HasTotals), Name::PartBytes> Threads(
      Chosen, Memory, addressOf(Placed));
  auto &&Work = detail::unpack(Given, 0);
  Work.runTeam(Threads, Name());
  if constexpr (Name::Flags & HasResults)
    if (Threads.leader())
      *static_cast<decltype(&Work)>(Memory.Result) = Work;
}

/// `runInOrder` takes a Watch only if the region's clauses assert something.
template <class Loop>
CULOOM_DEVICE auto runInOrder(Loop &Work, Watch Checker, int)
    -> decltype(Work.runInOrder(Checker)) {
  Work.runInOrder(Checker);
}
template <class Loop> CULOOM_DEVICE void runInOrder(Loop &Work, Watch, long) {
  Work.runInOrder();
}

template <class Parameter>
__global__ void __launch_bounds__(1)
    inOrder(Parameter Given, void *Result, Watch Checker) {
  auto &&Work = detail::unpack(Given, 0);
  using Loop = std::remove_reference_t<decltype(Work)>;
  runInOrder(Work, Checker, 0);
  if constexpr (ScalarsReturnFrom<Loop>)
    *static_cast<Loop *>(Result) = Work;
}

/// The kernels for a result of `packed`.
template <TeamKind Kind, class Parameter, int Number, unsigned Bits,
          unsigned Bytes>
const void *teamKernel(const Parameter &, Kernel<Number, Bits, Bytes>) {
  if constexpr ((withImpliedKinds(Bits) & Kind) != 0)
    return reinterpret_cast<const void *>(
        kernel<Parameter, Kernel<Number, Bits, Bytes>, Kind>);
  else
    return nullptr;
}
template <class Parameter> const void *inOrderKernel(const Parameter &) {
  return reinterpret_cast<const void *>(inOrder<Parameter>);
}

template <class Loop> ErasedLoop eraseType(Loop &Work) {
  static_assert(sizeof(Loop) + 128 <= MaxResultBytes,
                "the region's variables don't fit a kernel's parameters");
  return {&Work,
          sizeof Work,
          NeedsScratchFor<Loop>,
          ScalarsReturnFrom<Loop>,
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

template <class Name, class Loop, std::size_t... Each>
ErasedKernel tabulate(const Loop &Work, std::index_sequence<Each...>) {
  return {
      withImpliedKinds(Name::Flags),
      Name::PartBytes,
      {detail::teamKernel<TeamKinds[Each]>(detail::packed(Work, 0), Name())...},
      {}};
}
template <class Name, class Loop> ErasedKernel &eraseKernel(const Loop &Work) {
  static ErasedKernel Table = detail::tabulate<Name>(
      Work, std::make_index_sequence<ErasedKernel::Kinds>());
  return Table;
}

} // namespace culoom::detail

#endif // CULOOM_RUNTIME_DEVICE_KERNELS_CUH
