//===- System.cuh - Time and readable pages on Linux ----------------------===//

#ifndef CULOOM_RUNTIME_HOST_SYSTEM_CUH
#define CULOOM_RUNTIME_HOST_SYSTEM_CUH

#include "../Libc.cuh"
#include "../Span.cuh"
#include <asm/unistd.h>
#include <cstdint>

namespace culoom::detail {

inline double milliseconds() {
  timespec Now{};
  clock_gettime(CLOCK_MONOTONIC, &Now);
  return double(Now.tv_sec) * 1e3 + double(Now.tv_nsec) / 1e6;
}

inline char *pointerTo(Int Address) {
  return reinterpret_cast<char *>(std::uintptr_t(Address));
}

inline Int pageOf(Int Address) { return Address & -Int(pageBytes()); }

/// Where the first byte from \p Begin on is that the host can't read, or \p
/// End.
CULOOM_COLD inline Int readableUntil(Int Begin, Int End) {
  constexpr long PopulateRead = 22, NoSuchOperation = -1, SignalSetBytes = 8;
  constexpr int BadAddress = 14;
  const int CallersError = *errorNumber();
  Int Page = pageOf(Begin);
  // This succeeds if all pages can be read, from Linux 5.14 on.
  if (!systemCall(__NR_madvise, pointerTo(Page), std::size_t(End - Page),
                  PopulateRead))
    return End;
  // This reads its second argument before it rejects its first.
  while (Page && Page < End &&
         !(systemCall(__NR_rt_sigprocmask, NoSuchOperation, pointerTo(Page),
                      nullptr, SignalSetBytes) &&
           *errorNumber() == BadAddress))
    Page += pageBytes();
  *errorNumber() = CallersError;
  return higher(Begin, lower(Page, End));
}

} // namespace culoom::detail

#endif // CULOOM_RUNTIME_HOST_SYSTEM_CUH
