//===- Coherence.cuh - Keeps the host's and the device's data in step -----===//
//
// Decides which arrays of a subregion get mirrors, and serves the host's
// accesses between the subregions. The host waits only when it needs a byte
// that a queued kernel may touch.
//
//===----------------------------------------------------------------------===//

#ifndef CULOOM_RUNTIME_RESIDENT_COHERENCE_CUH
#define CULOOM_RUNTIME_RESIDENT_COHERENCE_CUH

#include "../Contract.h"
#include "../host/Scratch.cuh"
#include "BounceCells.cuh"
#include "DataCache.cuh"
#include "Mirrors.cuh"

namespace culoom::detail {

class Coherence final : public DataCache {
public:
  Coherence(const Site &Where, cudaStream_t Queue)
      : Copies(Where, Queue), Cells(Where, Queue) {}

  /// Where the host is to access the object at \p Bytes.
  char *access(ByteRange Bytes, bool IsWritten) {
    if (!Copies.covers(Bytes) && Cells.isInDeviceMemory(Bytes.Begin)) {
      const CaptureRelaxation Relaxed;
      return Cells.cellFor(Bytes, IsWritten);
    }
    prepareScalar(Bytes, IsWritten);
    return Bytes.start();
  }

  void prepareRead(ByteRange Bytes) {
    waitForSharedMemory();
    if (Bytes.isEmpty() || !Copies.isDirty(Bytes))
      return;
    // A loop on the host misses again and again, so each miss reads further.
    const CaptureRelaxation Relaxed;
    Copies.writeBack({Bytes.Begin / ReadAhead * ReadAhead,
                      divideUp(Bytes.End, ReadAhead) * ReadAhead});
    ReadAhead = least(2 * ReadAhead, MaxReadAhead);
  }

  void prepareWrite(ByteRange Bytes) {
    prepareRead(Bytes);
    noteChange(Bytes);
    Copies.invalidate(Bytes);
  }

  /// Most scalars, such as `this->n`, lie in no array. So the host waits only
  /// if kernels could reach the scalar.
  void prepareScalar(ByteRange Bytes, bool IsWritten) {
    if (Copies.overlaps(Bytes) ||
        (SharesMemory && Residence(Bytes.Begin).DeviceReaches))
      IsWritten ? prepareWrite(Bytes) : prepareRead(Bytes);
  }

  /// The host is about to read a string of unknown length.
  void prepareText() {
    waitForSharedMemory();
    for (const ByteRange Each : std::exchange(WrittenText, {}))
      prepareRead(Each);
  }

  /// The objects at \p Bytes are new, or about to be destroyed.
  void discard(ByteRange Bytes) {
    if (SharesMemory && !Bytes.isEmpty() &&
        Residence(Bytes.Begin).DeviceReaches)
      waitForSharedMemory();
    Copies.discard(Bytes);
    Hidden.remove(Bytes);
    noteChange(Bytes);
  }

  /// Copies on the device, if any of the source is there. Returns whether it
  /// did.
  bool copy(ByteRange From, ByteRange Into, bool IsText) {
    if (From.isEmpty() || From.size() != Into.size() || From.overlaps(Into) ||
        From.size() <= MaxUncachedBytes || !isMirrored(From) ||
        Residence(Into.Begin).DeviceReaches)
      return false;
    const CaptureRelaxation Relaxed;
    if (!Copies.cover(From) || !Copies.cover(Into))
      return false;
    // A stencil never reads its grid's corners.
    BytesIn +=
        Copies.upload(From, /*KeepsShadow=*/false, /*WillBeTouched=*/false);
    Copies.copy(From, Into);
    noteChange(Into);
    if (IsText)
      WrittenText.add(Into);
    return true;
  }

  /// In `v.push_back(norm(v))`, a launch comes between the hook and the change.
  /// So until `endChange`, the old elements get no mirror.
  void beginChange(ByteRange Old) {
    prepareWrite(Old);
    Changing.add(Old);
  }
  /// A mirror with loose bounds may cover what is now the new buffer.
  void endChange(ByteRange Old, ByteRange New) {
    Changing.remove(Old);
    discard(New);
  }

  void closeCells() { Cells.closeAll(); }
  bool isMirrored(ByteRange Bytes) const { return Copies.overlaps(Bytes); }
  /// What was copied outside the subregions.
  RunCounts traffic() const { return {0, 0, BytesIn, Copies.BytesOut}; }

  void prepareInspection(Int Begin, Int End) override {
    Inspected.add({Count(Begin), Count(End)});
    prepareRead(ByteRange{Count(Begin), Count(End)});
  }

  void reserve(Vector<Array> &Arrays) override {
    // An opaque statement may have chosen another device.
    const int Before = Device;
    cudaGetDevice(&Device);
    if (Copies.size() > MaxMirrors || Device != Before)
      flush();
    for (Array &Each : Arrays)
      Each.IsCached = shouldMirror(Each);
    if (!splitsAliases(Arrays) && (cover(Arrays) || (flush(), cover(Arrays)))) {
      for (const Array &Each : Arrays)
        if (!Each.IsCached && Each.isTouched())
          release(Each);
      return;
    }
    flush();
    for (Array &Each : Arrays)
      Each.IsCached = false;
  }

  void upload(Vector<Array> &Arrays, const Trace &Tracer,
              RunCounts &Counts) override {
    // A stencil's input is often its next output, and would be uploaded again
    // for the sake of a shadow.
    bool KeepsShadows = false;
    for (const Array &Each : Arrays)
      KeepsShadows |= Each.IsCached && hasGaps(Each);
    for (const Array &Each : Arrays) {
      if (!Each.IsCached)
        continue;
      const ByteRange Bytes = bytesOf(Each);
      Each.relocate(Int(Count(Copies.onDevice(Bytes.Begin))) - Each.begin());
      if (!Each.NeedsOldValues && !hasGaps(Each))
        continue;
      const std::size_t Sent =
          Copies.upload(Bytes, KeepsShadows, hasGaps(Each));
      Counts.BytesIn += Sent;
      if (Sent == Bytes.size())
        Tracer.noteUpload(Each.Name, Bytes.Begin, Sent);
    }
  }

  bool commit(const Vector<Array> &Arrays) override {
    IsBusy = true;
    ReadAhead = MinReadAhead;
    bool MustWait = false;
    for (const Array &Each : Arrays) {
      if (Each.IsCached && Each.isWritten()) {
        noteChange(bytesOf(Each));
        hasGaps(Each) ? Copies.noteTouched(bytesOf(Each))
                      : Copies.noteFilled(bytesOf(Each));
        if (Each.ElementBytes == 1)
          WrittenText.add(bytesOf(Each));
      } else if (!Each.IsCached && Each.isTouched() && Each.HostReaches) {
        SharesMemory = true;
        MustWait |= bytesOf(Each).size() <= MaxUncachedBytes ||
                    Changing.overlaps(bytesOf(Each));
      }
    }
    return MustWait;
  }

  /// An opaque statement can't reach \p Bytes, until they are discarded.
  void hide(ByteRange Bytes) { Hidden.add(Bytes); }

  /// Before an opaque statement.
  void flushReachable() {
    flush(AddressSet(ByteRange::everything()).without(Hidden));
  }

  void flush() override { flush(AddressSet(ByteRange::everything())); }

private:
  void noteChange(ByteRange Bytes) {
    if (!Inspected.overlaps(Bytes))
      return;
    Inspected = {};
    Inspections = {};
  }

  void flush(const AddressSet &Ranges) {
    noteChange(ByteRange::everything());
    if (!IsBusy && !Copies.size())
      return Cells.closeAll();
    const CaptureRelaxation Relaxed;
    Cells.closeAll();
    Copies.wait();
    IsBusy = SharesMemory = false;
    for (const ByteRange Each : Ranges) {
      Copies.writeBack(Each);
      Copies.discard(Each);
      WrittenText.remove(Each);
    }
  }

  static constexpr Count MinReadAhead = 32, MaxReadAhead = Count(1) << 24;
  /// Each launch and each access searches the mirrors.
  static constexpr std::size_t MaxMirrors = 256;

  static ByteRange bytesOf(const Array &Each) {
    return {Count(Each.begin()), Count(Each.end())};
  }

  /// Whether the kernels write only a part of the array's bounds.
  static bool hasGaps(const Array &Each) {
    if (!Each.isWritten())
      return false;
    for (const Vector<Axis> &Box : Each.filledBoxes())
      if (const Vector<Axis> Axes = Staging::simplified(Box);
          Axes.size() == 1 &&
          Axes[0].Index.High - Axes[0].Index.Low + 1 == Each.length())
        return false;
    return true;
  }

  /// A small array may be a named variable, which the host uses without notice.
  /// Pinned memory is mirrored too, or each kernel would read it over the bus.
  bool shouldMirror(Array &Each) const {
    if (Each.IsAsserted || Each.StaysInPlace ||
        (Each.DeviceReaches && !Each.IsPinned))
      return false;
    Each.tighten();
    return Each.isTouched() && Each.isTight() &&
           bytesOf(Each).size() > MaxUncachedBytes &&
           !Changing.overlaps(bytesOf(Each));
  }

  /// Whether one array would be mirrored, and an alias of it not.
  static bool splitsAliases(const Vector<Array> &Arrays) {
    for (const Array &First : Arrays)
      for (const Array &Second : Arrays)
        if (First.IsCached && !Second.IsCached &&
            (First.isWritten() || Second.isWritten()) &&
            Second.overlaps(First.begin(), First.end()))
          return true;
    return false;
  }

  /// Fails if there is no memory, or an array's bounds pass the end of its own.
  bool cover(const Vector<Array> &Arrays) {
    for (const Array &Each : Arrays) {
      if (!Each.IsCached)
        continue;
      for (const ByteRange Part : Copies.missing(bytesOf(Each)))
        if (MemoryMap Map(Part.Begin, Part.End);
            !Map.survey(Each.Base) || Map.HasHoles || !Map.hostReaches())
          return false;
      if (!Copies.cover(bytesOf(Each)))
        return false;
    }
    return true;
  }

  /// The subregion uses \p Uncached where it is, or makes its own copy.
  void release(const Array &Uncached) {
    // Without a mirror, the host's stores to it go unseen.
    noteChange(bytesOf(Uncached));
    Copies.writeBack(bytesOf(Uncached));
    if (Uncached.isWritten())
      Copies.invalidate(bytesOf(Uncached));
  }

  void waitForSharedMemory() {
    if (!SharesMemory)
      return;
    const CaptureRelaxation Relaxed;
    Copies.wait();
    IsBusy = SharesMemory = false;
  }

  Mirrors Copies;
  BounceCells Cells;
  /// The written arrays that may hold strings.
  AddressSet WrittenText;
  AddressSet Changing, Hidden, Inspected;
  int Device = 0;
  Count ReadAhead = MinReadAhead, BytesIn = 0;
  /// Whether kernels may be running, and whether they use managed or pinned
  /// memory in place.
  bool IsBusy = false, SharesMemory = false;
};

} // namespace culoom::detail

#endif // CULOOM_RUNTIME_RESIDENT_COHERENCE_CUH
