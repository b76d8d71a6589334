#include "Support/Options.h"
#include "Support/Protocol.h"
#include <cstdlib>
#include <cstring>

namespace culoom::sim {

static std::optional<uint64_t> readNumber(const char *Variable) {
  if (const char *Text = std::getenv(Variable))
    return std::strtoull(Text, nullptr, 10);
  return std::nullopt;
}

static const Options *readOptions() {
  const char *Stats = std::getenv(StatsVariable);
  return new Options{
      Stats ? Stats : "",
      readNumber(SeedVariable),
      readNumber(FailAllocVariable),
      readNumber(NoDeviceVariable).has_value(),
      readNumber(MigrationsVariable).has_value(),
      readNumber(DryRunVariable).has_value(),
      unsigned(
          readNumber(MultiprocessorsVariable).value_or(UsualMultiprocessors))};
}

const Options &options() {
  // Never destroyed: the program's static destructors may still call CUDA.
  static const Options *Given = readOptions();
  return *Given;
}

std::mt19937_64 &randomness() {
  static std::mt19937_64 Engine(options().Seed.value_or(0));
  return Engine;
}

uint64_t poison() {
  constexpr uint64_t Patterns[] = {0x7fff7fff7fff7fff, 0x7b7b7b7b7b7b7b7b,
                                   0xfbfbfbfbfbfbfbfb};
  return Patterns[options().Seed.value_or(0) % 3];
}

void fillWithPoison(uint8_t *Data, size_t Size) {
  const uint64_t Pattern = poison();
  size_t Done = 0;
  for (; Done + sizeof Pattern <= Size; Done += sizeof Pattern)
    std::memcpy(Data + Done, &Pattern, sizeof Pattern);
  if (Done < Size)
    std::memcpy(Data + Done, &Pattern, Size - Done);
}

} // namespace culoom::sim
