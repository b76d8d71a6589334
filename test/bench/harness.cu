// usage: bench [--check|--count|--launch] [--alone|--sweep] [FILTER]
// Times the rows whose names match the regular expression FILTER.
//   --check  only checks results, at sizes that suit the simulator
//   --count  runs each contender of the counted rows' stand-ins, and names it
//   --launch does that for the counted rows themselves, and checks nothing
//   --alone  leaves out the peers of counted rows
//   --sweep  runs culoom with each tuning constant halved and doubled
#include "harness.h"
#include "knobs.h"

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <map>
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

std::vector<CountedFamily::Adder> &countedFamilies() {
  static std::vector<CountedFamily::Adder> All;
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

__global__ void makeInputs(float *X, float *Y, float *Z, __half *HalfX,
                           __half *HalfY, size_t Count) {
  size_t I = size_t(blockIdx.x) * blockDim.x + threadIdx.x;
  if (I < Count) {
    X[I] = inputX(I);
    Y[I] = inputY(I);
    Z[I] = inputZ(I);
    HalfX[I] = inputX(I);
    HalfY[I] = inputY(I);
  }
}

/// Owns the device's arrays and runs contenders on them.
class Harness {
public:
  explicit Harness(size_t Capacity)
      : Capacity(Capacity), X(allocate<float>(Capacity)),
        Y(allocate<float>(Capacity)), Z(allocate<float>(Capacity)),
        Out(allocate<float>(Capacity)), Index(allocate<int>(1)),
        HalfX(allocate<__half>(Capacity)), HalfY(allocate<__half>(Capacity)) {
    require(cudaStreamCreate(&Stream));
    makeInputs<<<blocksFor(Capacity), BlockSize, 0, Stream>>>(X, Y, Z, HalfX,
                                                              HalfY, Capacity);
    require(cudaGetLastError());
  }

  Harness(const Harness &) = delete;
  Harness &operator=(const Harness &) = delete;

  ~Harness() {
    for (float *Array : {X, Y, Z, Out})
      require(cudaFree(Array));
    require(cudaFree(Index));
    require(cudaFree(HalfX));
    require(cudaFree(HalfY));
    require(cudaStreamDestroy(Stream));
  }

  Result reference(const Row &R) {
    return R.Reference ? R.Reference() : resultOf(R, R.Contenders.back());
  }

  /// Runs a contender once, and reports a wrong result.
  bool check(const Row &R, const Contender &C, const Result &Wanted) {
    float Slack = 0;
    for (float Value : Wanted.Out)
      Slack = std::max(Slack, R.Tolerance * std::abs(Value));
    auto Close = [Slack](float A, float B) {
      return A == B || std::abs(A - B) <= Slack;
    };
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
      return true;
    return false;
  }

  void launch(const Row &R, const Contender &C) {
    fill(Out, R.Outputs, R.Start, Stream);
    C.Run({X, Y, Z, Out, Index, nullptr, Stream, HalfX, HalfY});
    require(cudaStreamSynchronize(Stream));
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
    C.Run({X, Y, Z, Out, Index, Got.Out.data(), Stream, HalfX, HalfY});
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
               Index, HostOut.data(), Stream, HalfX + At, HalfY + At});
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
  __half *HalfX, *HalfY;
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

bool matches(const char *Pattern, const std::string &Name) {
  regex_t Compiled;
  if (regcomp(&Compiled, Pattern, REG_EXTENDED | REG_NOSUB) != 0) {
    std::fprintf(stderr, "bench: %s is no regular expression\n", Pattern);
    std::exit(2);
  }
  const bool Found = regexec(&Compiled, Name.c_str(), 0, nullptr, 0) == 0;
  regfree(&Compiled);
  return Found;
}

/// Tries other values of each tuning constant, one constant at a time.
class Sweep {
public:
  /// Returns whether all results are right.
  bool add(Harness &H, const Row &R, const Result &Wanted, bool Times) {
    const Contender &Own = R.Contenders.front();
    const double Usual = Times ? H.time(R, Own) : 1;
    bool Right = true;
    for (const Knob &K : Knobs) {
      if (!matches(K.Rows, R.Name))
        continue;
      const unsigned Old = *K.Value;
      for (unsigned Value : {std::max(Old / 2, 1U), Old * 2}) {
        *K.Value = Value;
        const std::string Setting = K.Name + (" = " + std::to_string(Value));
        Right &= H.check(R, {Setting, Own.Run}, Wanted);
        Gains[Setting].emplace(Times ? Usual / H.time(R, Own) : 1, R.Name);
      }
      *K.Value = Old;
    }
    return Right;
  }

  void print(bool Times) const {
    if (Times)
      std::printf("The usual time over each setting's: the geometric mean, the "
                  "worst row and the best.\n");
    for (const auto &[Setting, Rows] : Gains) {
      double Logarithm = 0;
      for (const auto &Each : Rows)
        Logarithm += std::log(Each.first) / double(Rows.size());
      std::printf("%-22s %3zu rows", Setting.c_str(), Rows.size());
      if (Times)
        std::printf(" %5.2fx | %5.2fx %-28s | %5.2fx %s", std::exp(Logarithm),
                    Rows.begin()->first, Rows.begin()->second.c_str(),
                    Rows.rbegin()->first, Rows.rbegin()->second.c_str());
      std::printf("\n");
    }
  }

private:
  std::map<std::string, std::multimap<double, std::string>> Gains;
};

struct Request {
  bool Checks = false, Counts = false, Launches = false, IsAlone = false,
       Sweeps = false;
  const char *Filter = "";
};

std::vector<Row> rowsFor(const Request &Asked) {
  std::vector<Row> Rows;
  if (!Asked.Counts && !Asked.Launches) {
    for (Family::Adder Add : families())
      Add(Rows, Asked.Checks);
    return Rows;
  }
  // The filter goes by the name of the timed row.
  std::vector<Row> Timed, Scaled;
  for (CountedFamily::Adder Add : countedFamilies()) {
    Add(Timed, false);
    Add(Scaled, true);
  }
  for (size_t I = 0; I < Timed.size(); ++I)
    if (matches(Asked.Filter, Timed[I].Name))
      Rows.push_back(Asked.Counts ? Scaled[I] : Timed[I]);
  if (Asked.IsAlone)
    for (Row &R : Rows)
      R.Contenders.resize(1);
  return Rows;
}

/// Names the launches since the last fill of the output.
void announce(const Row &R, const Contender &C) {
  std::printf("%s | %s | %zu bytes\n", R.Name.c_str(), C.Name.c_str(), R.Bytes);
}

int run(const Request &Asked) {
  const std::vector<Row> Rows = rowsFor(Asked);
  const bool IsCounted = Asked.Counts || Asked.Launches;
  const char *Filter = IsCounted ? "" : Asked.Filter;

  // A row's time must not depend on the filter.
  const bool Times = !Asked.Checks && !IsCounted;
  size_t Capacity = 1;
  for (const Row &R : Rows)
    if (Times || matches(Filter, R.Name))
      Capacity = std::max({Capacity, R.Span, R.Outputs, copyCount(R)});
  Harness H(Capacity);

  if (Asked.Launches) {
    for (const Row &R : Rows)
      for (const Contender &C : R.Contenders) {
        H.launch(R, C);
        announce(R, C);
      }
    return Rows.empty();
  }
  if (Times && !Asked.Sweeps)
    printHeading();
  Sweep Tried;
  int Right = 0, Wrong = 0;
  for (const Row &R : Rows) {
    if (!matches(Filter, R.Name))
      continue;
    const Result Wanted = H.reference(R);
    bool IsRight = true;
    for (const Contender &C : R.Contenders) {
      IsRight &= H.check(R, C, Wanted);
      if (Asked.Counts)
        announce(R, C);
    }
    if (IsRight && Asked.Sweeps)
      IsRight = Tried.add(H, R, Wanted, Times);
    ++(IsRight ? Right : Wrong);
    if (IsRight && Times && !Asked.Sweeps)
      printTimes(H, R);
    else if (IsRight)
      std::printf("%s: ok\n", R.Name.c_str());
    std::fflush(stdout);
  }
  if (Asked.Sweeps)
    Tried.print(Times);
  std::printf("%d rows right, %d wrong\n", Right, Wrong);
  return Right > 0 && Wrong == 0 ? 0 : 1;
}

} // namespace

Family::Family(Adder Add) noexcept { families().push_back(Add); }

CountedFamily::CountedFamily(Adder Add) noexcept {
  countedFamilies().push_back(Add);
}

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
  bench::Request Asked;
  for (int I = 1; I < Argc; ++I) {
    const std::string Word = Argv[I];
    if (Word == "--check") {
      Asked.Checks = true;
    } else if (Word == "--count") {
      Asked.Counts = true;
    } else if (Word == "--launch") {
      Asked.Launches = true;
    } else if (Word == "--alone") {
      Asked.IsAlone = true;
    } else if (Word == "--sweep") {
      Asked.Sweeps = true;
    } else if (Word[0] != '-' && I + 1 == Argc) {
      Asked.Filter = Argv[I];
    } else {
      std::fprintf(stderr, "usage: bench [--check|--count|--launch] "
                           "[--alone|--sweep] [REGULAR-EXPRESSION]\n");
      return 2;
    }
  }
  int Devices = 0;
  if (cudaGetDeviceCount(&Devices) != cudaSuccess || Devices == 0) {
    std::fprintf(stderr, "bench: there is no GPU\n");
    return 1;
  }
  return bench::run(Asked);
}
