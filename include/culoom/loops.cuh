//===- loops.cuh - What lowered loops need --------------------------------===//
//
// culoom writes algorithms, searches, appends and recurrences as plain loops
// before it makes their kernels. The names here stay as they are in later
// releases.
//
//===----------------------------------------------------------------------===//

#ifndef CULOOM_LOOPS_CUH
#define CULOOM_LOOPS_CUH

#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wshadow"
#include "runtime/StaticChecks.cuh"
#include "runtime/device/Library.cuh"
#include "runtime/loops/Iterators.cuh"
#include "runtime/loops/Recurrence.cuh"
#include "runtime/loops/Search.cuh"
#include "runtime/loops/Tail.cuh"
#pragma GCC diagnostic pop

#endif // CULOOM_LOOPS_CUH
