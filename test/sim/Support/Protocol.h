// What the culoom-sim command and the library that it injects agree on.

#ifndef CULOOM_SIM_SUPPORT_PROTOCOL_H
#define CULOOM_SIM_SUPPORT_PROTOCOL_H

namespace culoom::sim {

constexpr int UsageStatus = 2;
constexpr int FaultStatus = 86;
constexpr int UnimplementedStatus = 87;

/// The unit in which managed memory migrates.
constexpr int PageBytes = 4096;

/// An H100's.
constexpr unsigned UsualMultiprocessors = 132;

/// The environment variables that carry the command's options.
constexpr const char *StatsVariable = "CULOOM_SIM_STATS";
constexpr const char *SeedVariable = "CULOOM_SIM_SEED";
constexpr const char *NoDeviceVariable = "CULOOM_SIM_NO_DEVICE";
constexpr const char *FailAllocVariable = "CULOOM_SIM_FAIL_ALLOC";
constexpr const char *MigrationsVariable = "CULOOM_SIM_MIGRATIONS";
constexpr const char *MultiprocessorsVariable = "CULOOM_SIM_MULTIPROCESSORS";
constexpr const char *DryRunVariable = "CULOOM_SIM_DRY_RUN";

} // namespace culoom::sim

#endif
