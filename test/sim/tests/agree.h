// Compares an expression on the device with one on the host, for every triple
// A, B, C of awkward values.
#pragma once
#include "check.h"
#include <cmath>
#include <cstdint>
#include <limits>
#include <type_traits>

template <typename T> std::vector<T> awkwardValues() {
  using Limits = std::numeric_limits<T>;
  std::vector<T> Values = {
      0, 1, 3, T(-1), T(-7), Limits::max(), Limits::lowest()};
  if constexpr (std::is_integral_v<T>) {
    for (uint64_t Bits :
         {16ULL, 31ULL, 32ULL, 63ULL, 70ULL, 0x80ffULL, 0x1000001ULL,
          0x20000020000001ULL, 0x9e3779b97f4a7c15ULL, 0x41c64e6dd1b54a33ULL})
      Values.push_back(T(Bits));
  } else {
    for (double Value : {-0.0, 0.1, -0.5, 2.5, 1.00048828125, 1.0625, 3.3e-6,
                         -470.0, 65520.0, 1e-30, 3e9, -1e19})
      Values.push_back(T(Value));
    Values.insert(Values.end(),
                  {Limits::denorm_min(), Limits::min(), Limits::infinity(),
                   -Limits::infinity(), Limits::quiet_NaN()});
  }
  return Values;
}

template <typename T> bool agrees(T Got, T Wanted, double Ulps) {
  if constexpr (std::is_integral_v<T>) {
    return Got == Wanted;
  } else {
    using Limits = std::numeric_limits<T>;
    if (std::isnan(Got) || std::isnan(Wanted))
      return std::isnan(Got) && std::isnan(Wanted);
    if (Ulps == 0 || std::isinf(Wanted))
      return Got == Wanted && std::signbit(Got) == std::signbit(Wanted);
    return std::abs(Got - Wanted) <=
           Ulps * (std::abs(Wanted) * Limits::epsilon() + Limits::denorm_min());
  }
}

template <typename Case, typename T, typename Result>
__global__ void evaluate(const T *Values, Result *Results) {
  Results[(blockIdx.y * gridDim.x + blockIdx.x) * blockDim.x + threadIdx.x] =
      Case::onDevice(Values[threadIdx.x], Values[blockIdx.x],
                     Values[blockIdx.y]);
}

template <typename Case, typename T, typename Result>
void compare(const char *Text, double Ulps) {
  const std::vector<T> Values = awkwardValues<T>();
  const size_t N = Values.size();
  const size_t Depth = std::strstr(Text, "C") ? N : 1;
  T *In = onDevice(Values);
  Result *Out = zeros<Result>(N * N * Depth);
  evaluate<Case><<<dim3(N, Depth), N>>>(In, Out);
  const std::vector<Result> Got = fetch(Out, N * N * Depth);
  for (size_t I = 0; I < Got.size(); ++I) {
    const T A = Values[I % N], B = Values[I / N % N], C = Values[I / N / N];
    const Result Wanted = Case::onHost(A, B, C);
    if (agrees(Got[I], Wanted, Ulps))
      continue;
    using Any = long double;
    std::printf("%s of %.21Lg, %.21Lg, %.21Lg is %.21Lg, not %.21Lg\n", Text,
                Any(A), Any(B), Any(C), Any(Got[I]), Any(Wanted));
    ++Failures;
    break;
  }
  OK(cudaFree(In));
  OK(cudaFree(Out));
}

template <int Number> struct Case;

inline std::vector<void (*)()> &cases() {
  static std::vector<void (*)()> All;
  return All;
}

#define NUMBERED_CASE(Number, Result, T, Ulps, Device, Host)                   \
  template <> struct Case<Number> {                                            \
    static __device__ Result onDevice(T A, T B, T C) {                         \
      return (void)A, (void)B, (void)C, (Device);                              \
    }                                                                          \
    static Result onHost(T A, T B, T C) {                                      \
      return (void)A, (void)B, (void)C, (Host);                                \
    }                                                                          \
    static void run() { compare<Case, T, Result>(#Device, Ulps); }             \
    static inline const bool Listed = cases().emplace_back(run);               \
  }

#define NEAR(T, Ulps, Device, Host)                                            \
  NUMBERED_CASE(__COUNTER__, T, T, Ulps, Device, Host)
#define AGREE(Result, T, Device, Host)                                         \
  NUMBERED_CASE(__COUNTER__, Result, T, 0, Device, Host)
#define SAME(Result, T, Both) AGREE(Result, T, Both, Both)

/// The result of PTX, in a register of type T and of the given constraint.
#define PTX(T, Constraint, Text, ...)                                          \
  [&] {                                                                        \
    T Out;                                                                     \
    asm(Text : "=" Constraint(Out) : __VA_ARGS__);                             \
    return Out;                                                                \
  }()

inline int runCases() {
  for (void (*Run)() : cases())
    Run();
  EXPECT(!cases().empty());
  return verdict();
}
