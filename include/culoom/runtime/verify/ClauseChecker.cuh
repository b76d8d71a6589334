//===- ClauseChecker.cuh - Checks clauses while a region runs in order ----===//
//
// Under CULOOM_VERIFY, each access that `extent` or `independent` speaks for
// passes through here. The run ends before the first one that breaks a clause.
//
//===----------------------------------------------------------------------===//

#ifndef CULOOM_RUNTIME_VERIFY_CLAUSECHECKER_CUH
#define CULOOM_RUNTIME_VERIFY_CLAUSECHECKER_CUH

#include "../Range.cuh"

namespace culoom {

namespace detail {

/// An array under `extent`, or in a loop under `independent`. That loop's
/// iterations are numbered from 1, and the numbers go on through all its runs.
struct CheckedArray {
  Count Begin, End, GrainBytes;
  /// Shadow memory. For each grain of GrainBytes, the first iteration of the
  /// loop's latest run that read it, then the first that wrote it.
  Count *Stamps;
  Count RunStart, Iteration;
  /// Where a clause was broken, and the earlier iteration if there was one.
  bool IsBroken;
  Count Address, Earlier;
};

} // namespace detail

/// Outside CULOOM_VERIFY, CheckedArrays is null and nothing is checked.
struct Watch {
  detail::CheckedArray *CheckedArrays = nullptr;

  template <class... Numbers> CULOOM_DEVICE void startLoop(Numbers... Number) {
    if (CheckedArrays)
      ((CheckedArrays[Number].RunStart = CheckedArrays[Number].Iteration + 1),
       ...);
  }
  template <class... Numbers> CULOOM_DEVICE void nextTrip(Numbers... Number) {
    if (CheckedArrays)
      (++CheckedArrays[Number].Iteration, ...);
  }
  template <class Element>
  CULOOM_DEVICE Element &read(int Number, Element &Given) {
    if (CheckedArrays)
      touch(CheckedArrays[Number], addressOf(Given), sizeof Given, false);
    return Given;
  }
  template <class Element>
  CULOOM_DEVICE Element &write(int Number, Element &Given) {
    if (CheckedArrays)
      touch(CheckedArrays[Number], addressOf(Given), sizeof Given, true);
    return Given;
  }

private:
  template <class Element> static CULOOM_DEVICE Count addressOf(Element &Of) {
    return reinterpret_cast<Count>(&reinterpret_cast<const char &>(Of));
  }

  static CULOOM_DEVICE void stop(detail::CheckedArray &In, Count Address,
                                 Count Earlier) {
    In.IsBroken = true;
    In.Address = Address;
    In.Earlier = Earlier;
    asm volatile("exit;" : : : "memory");
  }

  static CULOOM_DEVICE void touch(detail::CheckedArray &In, Count Address,
                                  Count Bytes, bool Writes) {
    if (Address < In.Begin || Address >= In.End)
      stop(In, Address, 0);
#ifdef __CUDACC__
#pragma unroll 1
#endif
    for (Count Byte = 0; In.Stamps && Byte < Bytes; Byte += In.GrainBytes) {
      Count *Stamps =
          In.Stamps + 2 * ((Address + Byte - In.Begin) / In.GrainBytes);
      for (int Other = !Writes; Other < 2; ++Other)
        if (In.RunStart <= Stamps[Other] && Stamps[Other] < In.Iteration)
          stop(In, Address, Stamps[Other]);
      if (Stamps[Writes] < In.RunStart)
        Stamps[Writes] = In.Iteration;
    }
  }
};

} // namespace culoom

#endif // CULOOM_RUNTIME_VERIFY_CLAUSECHECKER_CUH
