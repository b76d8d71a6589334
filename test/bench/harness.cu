// usage: bench [--check] [FILTER]
// Runs the rows whose names match the regular expression FILTER. With --check,
// it only checks results, at sizes that suit the simulator.
#include "harness.h"

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <regex.h>

namespace bench {
namespace {

constexpr unsigned BlockSize = 256;
constexpr size_t Alignment = 256 / sizeof(float);
constexpr size_t MaxCallsPerSample = 32;
constexpr double SampleMicroseconds = 200;
constexpr double ContenderMicroseconds = 100000;

std::vector<Family::Adder> &families() {
  static std::vector<Family::Adder> All;
  return All;
}

unsigned blocksFor(size_t Count) { return unsigned(Count / BlockSize + 1); }

size_t aligned(size_t Count) {
  return (Count + Alignment - 1) / Alignment * Alignment;
}

/// The elements that a device copy moves to make the row's traffic.
size_t copyCount(const Row &R) { return R.Bytes / (2 * sizeof(float)); }

__global__ void fillKernel(float *Array, size_t Count, float Value) {
  size_t I = size_t(blockIdx.x) * blockDim.x + threadIdx.x;
  if (I < Count)
    Array[I] = Value;
}

__global__ void makeInputs(float *X, float *Y, float *Z, size_t Count) {
  size_t I = size_t(blockIdx.x) * blockDim.x + threadIdx.x;
  if (I < Count) {
    X[I] = inputX(I);
    Y[I] = inputY(I);
    Z[I] = inputZ(I);
  }
}

/// Owns the device's arrays and runs contenders on them.
class Harness {
public:
  explicit Harness(size_t Capacity)
      : Capacity(Capacity), X(allocate<float>(Capacity)),
        Y(allocate<float>(Capacity)), Z(allocate<float>(Capacity)),
        Out(allocate<float>(Capacity)), Index(allocate<int>(1)) {
    require(cudaStreamCreate(&Stream));
    makeInputs<<<blocksFor(Capacity), BlockSize, 0, Stream>>>(X, Y, Z,
                                                              Capacity);
    require(cudaGetLastError());
  }

  Harness(const Harness &) = delete;
  Harness &operator=(const Harness &) = delete;

  ~Harness() {
    for (float *Array : {X, Y, Z, Out})
      require(cudaFree(Array));
    require(cudaFree(Index));
    require(cudaStreamDestroy(Stream));
  }

  /// Runs every contender once, and reports those with a wrong result.
  bool check(const Row &R) {
    Result Wanted = R.Reference();
    float Slack = 0;
    for (float Value : Wanted.Out)
      Slack = std::max(Slack, R.Tolerance * std::abs(Value));
    auto Close = [Slack](float A, float B) {
      return A == B || std::abs(A - B) <= Slack;
    };
    bool Right = true;
    for (const Contender &C : R.Contenders) {
      Result Got = resultOf(R, C);
      auto [W, G] = std::mismatch(Wanted.Out.begin(), Wanted.Out.end(),
                                  Got.Out.begin(), Close);
      if (W != Wanted.Out.end())
        std::printf("%s: WRONG: %s gives %.9g for element %td, not %.9g\n",
                    R.Name.c_str(), C.Name.c_str(), *G, W - Wanted.Out.begin(),
                    *W);
      else if (Got.Index != Wanted.Index)
        std::printf("%s: WRONG: %s gives index %d, not %d\n", R.Name.c_str(),
                    C.Name.c_str(), Got.Index, Wanted.Index);
      else
        continue;
      Right = false;
    }
    return Right;
  }

  /// The median time of a call, in microseconds.
  double time(const Row &R, const Contender &C) {
    fill(Out, Capacity, R.Start, Stream);
    OutputAt = 0;
    sample(R, C, 1, 2); // Warms up.
    double Estimate = sample(R, C, 1, 3);
    auto Calls = std::clamp(size_t(SampleMicroseconds / Estimate), size_t(1),
                            MaxCallsPerSample);
    auto Samples = std::clamp(size_t(ContenderMicroseconds / Estimate),
                              size_t(3), size_t(31));
    return sample(R, C, Calls, Samples);
  }

private:
  Result resultOf(const Row &R, const Contender &C) {
    Result Got{std::vector<float>(R.Outputs, R.Start)};
    fill(Out, R.Outputs, R.Start, Stream);
    require(cudaMemsetAsync(Index, 0xFF, sizeof(int), Stream));
    C.Run({X, Y, Z, Out, Index, Got.Out.data(), Stream});
    require(cudaGetLastError());
    require(cudaStreamSynchronize(Stream));
    if (!R.Synchronous)
      require(cudaMemcpy(Got.Out.data(), Out, R.Outputs * sizeof(float),
                         cudaMemcpyDeviceToHost));
    require(cudaMemcpy(&Got.Index, Index, sizeof(int), cudaMemcpyDeviceToHost));
    return Got;
  }

  /// Returns the offset of the next \p Count elements, going round the arrays.
  size_t advance(size_t &Cursor, size_t Count) const {
    size_t At = Cursor + Count <= Capacity ? Cursor : 0;
    Cursor = At + aligned(Count);
    return At;
  }

  /// Times batches of calls. Nothing waits between batches, so the GPU stays
  /// busy wherever the host can launch fast enough.
  double sample(const Row &R, const Contender &C, size_t Calls,
                size_t Samples) {
    using Clock = std::chrono::steady_clock;
    std::vector<cudaEvent_t> Events(Samples + 1);
    for (cudaEvent_t &Event : Events)
      require(cudaEventCreate(&Event));
    std::vector<float> HostOut(R.Synchronous ? R.Outputs : 0);
    std::vector<double> Times(Samples);

    require(cudaEventRecord(Events[0], Stream));
    for (size_t S = 0; S < Samples; ++S) {
      auto Begin = Clock::now();
      for (size_t K = 0; K < Calls; ++K) {
        size_t At = advance(InputAt, R.Span);
        C.Run({X + At, Y + At, Z + At, Out + advance(OutputAt, R.Outputs),
               Index, HostOut.data(), Stream});
      }
      if (R.Synchronous)
        Times[S] = std::chrono::duration<double>(Clock::now() - Begin).count();
      else
        require(cudaEventRecord(Events[S + 1], Stream));
    }
    require(cudaGetLastError());
    require(cudaStreamSynchronize(Stream));

    for (size_t S = 0; S < Samples && !R.Synchronous; ++S) {
      float Milliseconds = 0;
      require(cudaEventElapsedTime(&Milliseconds, Events[S], Events[S + 1]));
      Times[S] = Milliseconds / 1e3;
    }
    for (cudaEvent_t Event : Events)
      require(cudaEventDestroy(Event));
    std::sort(Times.begin(), Times.end());
    return Times[Samples / 2] * 1e6 / double(Calls);
  }

  size_t Capacity;
  float *X, *Y, *Z, *Out;
  int *Index;
  cudaStream_t Stream = nullptr;
  size_t InputAt = 0, OutputAt = 0;
};

double timeCopy(Harness &H, size_t Count) {
  Row Copy;
  Copy.Span = Copy.Outputs = Count;
  auto Run = [Count](const Call &C) {
    require(cudaMemcpyAsync(C.Out, C.X, Count * sizeof(float),
                            cudaMemcpyDeviceToDevice, C.Stream));
  };
  return H.time(Copy, {"copy", Run});
}

void printHeading() {
  int Device = 0;
  cudaDeviceProp Properties;
  require(cudaGetDevice(&Device));
  require(cudaGetDeviceProperties(&Properties, Device));
  std::printf("%s. Median microseconds a call. A ratio is the peer's time over "
              "culoom's.\n%-26s %8s %5s\n",
              Properties.name, "", "culoom", "GB/s");
}

void printTimes(Harness &H, const Row &R) {
  double Own = H.time(R, R.Contenders.front());
  std::printf("%-26s %8.1f %5.0f", R.Name.c_str(), Own,
              double(R.Bytes) / Own / 1e3);
  auto PrintPeer = [Own](const std::string &Name, double Time) {
    std::printf(" | %-6s %7.1f %5.2fx", Name.c_str(), Time, Time / Own);
  };
  if (!R.Synchronous)
    PrintPeer("copy", timeCopy(H, copyCount(R)));
  for (size_t I = 1; I < R.Contenders.size(); ++I)
    PrintPeer(R.Contenders[I].Name, H.time(R, R.Contenders[I]));
  std::printf("\n");
}

int run(bool CheckOnly, const regex_t &Filter) {
  std::vector<Row> Rows;
  for (Family::Adder Add : families())
    Add(Rows, CheckOnly);

  // Sized before filtering, so that a row's time doesn't depend on the filter.
  size_t Capacity = 0;
  for (const Row &R : Rows)
    Capacity = std::max({Capacity, R.Span, R.Outputs, copyCount(R)});
  Harness H(Capacity);

  if (!CheckOnly)
    printHeading();
  int Right = 0, Wrong = 0;
  for (const Row &R : Rows) {
    if (regexec(&Filter, R.Name.c_str(), 0, nullptr, 0) != 0)
      continue;
    if (!H.check(R)) {
      ++Wrong;
      continue;
    }
    ++Right;
    if (CheckOnly)
      std::printf("%s: ok\n", R.Name.c_str());
    else
      printTimes(H, R);
    std::fflush(stdout);
  }
  std::printf("%d rows right, %d wrong\n", Right, Wrong);
  return Right > 0 && Wrong == 0 ? 0 : 1;
}

} // namespace

Family::Family(Adder Add) noexcept { families().push_back(Add); }

void require(cudaError_t Code) {
  if (Code == cudaSuccess)
    return;
  std::fprintf(stderr, "bench: %s\n", cudaGetErrorString(Code));
  std::exit(1);
}

void fill(float *Array, size_t Count, float Value, cudaStream_t Stream) {
  fillKernel<<<blocksFor(Count), BlockSize, 0, Stream>>>(Array, Count, Value);
  require(cudaGetLastError());
}

} // namespace bench

int main(int Argc, char **Argv) {
  bool CheckOnly = Argc > 1 && std::string(Argv[1]) == "--check";
  int First = CheckOnly ? 2 : 1;
  const char *Pattern = Argc > First ? Argv[First] : "";
  regex_t Filter;
  if (Argc > First + 1 || Pattern[0] == '-' ||
      regcomp(&Filter, Pattern, REG_EXTENDED | REG_NOSUB) != 0) {
    std::fprintf(stderr, "usage: bench [--check] [REGULAR-EXPRESSION]\n");
    return 2;
  }
  int Devices = 0;
  if (cudaGetDeviceCount(&Devices) != cudaSuccess || Devices == 0) {
    std::fprintf(stderr, "bench: there is no GPU\n");
    return 1;
  }
  int Status = bench::run(CheckOnly, Filter);
  regfree(&Filter);
  return Status;
}
