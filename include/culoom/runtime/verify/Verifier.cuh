//===- Verifier.cuh - Runs a region both ways, for CULOOM_VERIFY ----------===//
//
// The best reference is the user's own loop, which shares no generated code
// with the kernels. Where the host can't run that loop, one device thread runs
// the generated copy of it.
//
//===----------------------------------------------------------------------===//

#ifndef CULOOM_RUNTIME_VERIFY_VERIFIER_CUH
#define CULOOM_RUNTIME_VERIFY_VERIFIER_CUH

#include "../host/DataEnvironment.cuh"
#include "../host/ErasedLoop.cuh"
#include "DeviceReference.cuh"
#include "HostReference.cuh"

namespace culoom::detail {

class Verifier {
public:
  Verifier(Device &Gpu, DataEnvironment &Data, const ErasedLoop &Loop,
           const Vector<InOrderArray> &InOrderArrays)
      : Gpu(Gpu), Data(Data), Loop(Loop), InOrderArrays(InOrderArrays),
        Listed(Loop.ListResults(Loop.Work)) {}

  /// Checks the `device` clause. Prints why if the region can't be verified.
  CULOOM_RARE bool isPossible() {
    const char *Obstacle =
        Gpu.isCapturing() ? "its stream is being captured" : Listed.Obstacle;
    const bool ReachesAll = Gpu.attribute(cudaDevAttrPageableMemoryAccess);
    for (Array &Each : Data.Arrays) {
      Each.tighten();
      if (Each.StaysInPlace && Each.isTouched())
        Obstacle = "it has an array that can't be copied";
      if (!Each.IsAsserted || !Each.isTouched() || ReachesAll ||
          deviceReaches(Each.begin(), Each.end()))
        continue;
      if (!Residence(Each.begin()).DeviceReaches &&
          !Residence(Each.Base).DeviceReaches)
        Gpu.site().fail(cudaErrorAssert,
                        "the GPU can't reach an array under device", Each.Name);
      Obstacle = "the bounds of an array under device run past its allocation";
    }
    if (Obstacle)
      std::fprintf(stderr, "%s:%d: culoom: not verified: %s\n", Gpu.site().File,
                   Gpu.site().Line, Obstacle);
    return !Obstacle;
  }

  /// Runs the kernels on copies, and returns what compares them with the user's
  /// loop once that has run. The caller deletes it. Returns null, having done
  /// nothing, if the user's loop can't be the reference.
  CULOOM_RARE HostReference *runBeforeHost(Region &Running,
                                           const Vector<Origin> &Origins) {
    Vector<Array> Located = Data.Arrays;
    Gpu.check(locateAssertedArrays(Located, /*HasBounds=*/true));
    HostReference Reference(Gpu.site().File, Gpu.site().Line,
                            std::move(Located), Listed, Origins, Gpu.queue());
    Staging &Copies = Reference.Copies;
    // The caller sized its workspace for an ordinary run.
    Arena Extra(Gpu.queue(), false, nullptr, 0);
    Extra.serve(Gpu.queue(), /*MayWait=*/true);
    if (Gpu.hasTemporaryQueue() || Data.Indirect.IsAnyOnDevice ||
        Data.Indirect.IsAnyMissing || !Reference.plan() ||
        (Copies.size() && Extra.allocate(Copies.size(), Copies.Buffer)))
      return nullptr;
    Gpu.check(Reference.prepare());
    Data.copyIn(Copies);
    // Only the generated copy of the loop checks `extent` and `independent`.
    if (!Listed.CheckedArrays.isEmpty())
      Gpu.check(deviceReference().runInOrder(Loop.InOrder, Data.Pointers,
                                             InOrderArrays));
    Loop.LaunchKernels(Loop.Work, Running);
    Gpu.wait();
    Data.copyBack(Copies);
    Gpu.wait();
    auto *Pending = new HostReference(std::move(Reference));
    Pending->handOver(Loop.Work, Loop.Bytes);
    return Pending;
  }

  /// Runs one device thread on copies and the kernels on the data, which has
  /// been copied in, and compares them.
  CULOOM_RARE void runWithDevice(Region &Running) {
    DeviceReference Reference = deviceReference();
    Gpu.check(Reference.runInOrder(Loop.InOrder, Data.Pointers, InOrderArrays));
    Loop.LaunchKernels(Loop.Work, Running);
    Gpu.check(Reference.compare());
  }

private:
  DeviceReference deviceReference() const {
    return {Gpu.site().File, Gpu.site().Line, Data.Arrays, Listed,
            Loop.Work,       Loop.Bytes,      Gpu.queue()};
  }

  Device &Gpu;
  DataEnvironment &Data;
  const ErasedLoop &Loop;
  const Vector<InOrderArray> &InOrderArrays;
  Results Listed;
};

} // namespace culoom::detail

#endif // CULOOM_RUNTIME_VERIFY_VERIFIER_CUH
