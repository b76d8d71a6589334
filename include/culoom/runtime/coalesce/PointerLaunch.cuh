//===- PointerLaunch.cuh - Launches through a kernel's address ------------===//
//
// A kernel whose address is taken enrolls its launcher at start-up. A launch
// through a pointer calls the launcher that is enrolled for it, if any.
//
//===----------------------------------------------------------------------===//

#ifndef CULOOM_RUNTIME_COALESCE_POINTERLAUNCH_CUH
#define CULOOM_RUNTIME_COALESCE_POINTERLAUNCH_CUH

#include "CloneLaunch.cuh"

namespace culoom::coalesce {

template <class... Parameters> class Enrolled {
public:
  using Kernel = void (*)(Parameters...);
  using Launcher = void (*)(Launch, Parameters...);

  /// The second parameter deduces nothing, so an overloaded name will do.
  Enrolled(void (*Through)(Launch, Parameters...),
           std::common_type_t<Kernel> Original)
      : Through(Through), Original(Original), Next(Latest) {
    __atomic_store_n(&Latest, this, __ATOMIC_RELEASE);
  }

  static Launcher find(Kernel Wanted) {
    for (const Enrolled *Each = __atomic_load_n(&Latest, __ATOMIC_ACQUIRE);
         Each; Each = Each->Next)
      if (Each->Original == Wanted)
        return Each->Through;
    return nullptr;
  }

private:
  Launcher Through;
  Kernel Original;
  const Enrolled *Next;
  /// Each shared library has its own list, which ends when the library is
  /// unloaded.
  __attribute__((visibility("hidden"))) static inline const Enrolled *Latest =
      nullptr;
};

/// `through(k, launch(grid, block))(a, b)` stands for `k<<<grid, block>>>(a,
/// b)`.
template <class... Parameters>
static auto through(void (*Kernel)(Parameters...), Launch Given) {
  return [=](Parameters... Arguments) {
    if (const auto Launcher = Enrolled<Parameters...>::find(Kernel))
      return Launcher(Given, Arguments...);
    Kernel<<<Given.Grid, Given.Block, Given.SharedBytes, Given.Stream>>>(
        Arguments...);
  };
}

} // namespace culoom::coalesce

#endif // CULOOM_RUNTIME_COALESCE_POINTERLAUNCH_CUH
