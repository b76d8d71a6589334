//===- Libc.cuh - Locks and other services of the C library ---------------===//
//
// <unistd.h> and <pthread.h> would declare `link`, `pipe`, `sleep` and `clone`
// beside the user's globals. So the few functions needed have names of their
// own here, which assembler labels bind to the C library's.
//
// This is plain C++, since the managed heap is built without CUDA.
//
//===----------------------------------------------------------------------===//

#ifndef CULOOM_RUNTIME_LIBC_CUH
#define CULOOM_RUNTIME_LIBC_CUH

#include <sys/types.h>
#include <time.h>

namespace culoom::detail {

int lockMutex(pthread_mutex_t *) noexcept asm("pthread_mutex_lock");
int lockMutexUntil(pthread_mutex_t *, const timespec *) noexcept
    asm("pthread_mutex_timedlock");
int unlockMutex(pthread_mutex_t *) noexcept asm("pthread_mutex_unlock");
int onFork(void (*Before)(), void (*InParent)(), void (*InChild)()) noexcept
    asm("pthread_atfork");
long systemCall(long, ...) noexcept asm("syscall");
int pageBytes() noexcept asm("getpagesize");
int *errorNumber() noexcept asm("__errno_location");
extern char **ProcessVariables asm("environ");

/// Holds a mutex, or nothing.
class LockGuard {
public:
  LockGuard() = default;
  explicit LockGuard(pthread_mutex_t &Lock) { acquire(Lock); }
  LockGuard(LockGuard &&Other) noexcept : Held(Other.Held) {
    Other.Held = nullptr;
  }
  ~LockGuard() {
    if (Held)
      unlockMutex(Held);
  }

  void acquire(pthread_mutex_t &Lock) { lockMutex(Held = &Lock); }
  /// Returns false if another thread still holds \p Lock after \p Seconds.
  bool acquireWithin(pthread_mutex_t &Lock, int Seconds) {
    timespec Deadline{};
    clock_gettime(CLOCK_REALTIME, &Deadline);
    Deadline.tv_sec += Seconds;
    Held = lockMutexUntil(&Lock, &Deadline) ? nullptr : &Lock;
    return Held;
  }

private:
  pthread_mutex_t *Held = nullptr;
};

} // namespace culoom::detail

#endif // CULOOM_RUNTIME_LIBC_CUH
