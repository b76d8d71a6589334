// The command's options, and what the seed decides.

#ifndef CULOOM_SIM_SUPPORT_OPTIONS_H
#define CULOOM_SIM_SUPPORT_OPTIONS_H

#include <cstddef>
#include <cstdint>
#include <optional>
#include <random>
#include <string>

namespace culoom::sim {

struct Options {
  std::string StatsFile;
  std::optional<uint64_t> Seed;
  std::optional<uint64_t> FailAlloc;
  bool NoDevice = false;
  bool Migrations = false;
  bool DryRun = false;
  unsigned Multiprocessors = 0;

  /// These change what a valid program, or old warp-synchronous code, prints.
  /// So the low seeds do neither, and no seed does both.
  bool variesRounding() const { return Seed >= 10 && *Seed % 2 == 0; }
  bool splitsWarps() const { return Seed >= 10 && *Seed % 2 == 1; }
};

const Options &options();

/// The source of every choice that `--seed` varies.
std::mt19937_64 &randomness();

/// A pattern that is NaN, huge or hugely negative in every floating-point
/// format of 16 bits or more, and far from zero as an integer.
uint64_t poison();
void fillWithPoison(uint8_t *Data, size_t Size);

} // namespace culoom::sim

#endif
