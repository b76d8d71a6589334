// Turns a kernel and its callees into one program, and resolves their names.

#ifndef CULOOM_SIM_DEVICE_LINKER_H
#define CULOOM_SIM_DEVICE_LINKER_H

#include "Device/Module.h"
#include "llvm/ADT/SetVector.h"
#include <unordered_map>

namespace culoom::sim {

/// What a name stands for: the value of a slot, or an address or position.
struct Symbol {
  enum Kinds : uint8_t { Register, Address, FrameAddress, Label } Kind;
  /// The slot, the address, the offset in the frame or the label's index.
  uint64_t Value = 0;
  Space Home = Space::Generic;
  uint32_t Size = 0;
  bool IsPredicate = false;
};

class Linker {
public:
  explicit Linker(const Module &Source) : Source(Source) {}

  Program link(const ptx::Function &Kernel);

  // The rest is for the decoder, and is about the function being decoded.

  std::optional<Symbol> lookup(llvm::StringRef Name, unsigned Scope);
  const ptx::Label &label(const Symbol &Found) const {
    return Body.Labels[Found.Value];
  }
  /// The position of the return that ends the function.
  unsigned endPosition() const { return Body.Statements.size(); }
  bool inKernel() const { return Current->IsKernel; }

  Slot frame() const { return Frame; }
  Slot carry() const { return Frame + 1; }
  Slot constant(uint64_t Value);
  /// Scratch for one PTX instruction. Each has the same few slots.
  Slot temporary(unsigned Index);

  /// A slot that nothing else in the function uses.
  Slot fresh() { return Result.Slots++; }

  /// The factors of each register that holds a product that may be fused, as
  /// far as is known since the last label.
  llvm::DenseMap<Slot, std::pair<Slot, Slot>> Products;

  /// Notes a call, and returns false if there is no such function.
  bool require(llvm::StringRef Callee);
  /// Notes a call that may go anywhere.
  void requireAll();

private:
  struct Decoded {
    Routine Info;
    std::vector<Inst> Code;
  };

  Decoded decode(const ptx::Function &Function);
  void declare(Routine &Info);
  Symbol sharedAddress(const ptx::Variable &Var);
  void add(const ptx::Function &Function);

  const Module &Source;
  Program Result;
  llvm::DenseSet<const ptx::Function *> Added;
  llvm::DenseMap<const ptx::Variable *, uint32_t> SharedAddresses;

  const ptx::Function *Current = nullptr;
  ptx::Body Body;
  /// Shared variables are known by address, so they outlive their body.
  std::vector<std::vector<ptx::Variable>> KeptVariables;
  std::vector<llvm::StringMap<Symbol>> Symbols;
  /// What gets its slot or address when it is first used, for each scope.
  std::vector<llvm::StringMap<const ptx::Variable *>> Unplaced;
  std::unordered_map<uint64_t, Slot> Constants;
  llvm::SmallVector<Slot> Temporaries;
  llvm::SetVector<const ptx::Function *> Callees;
  Slot Frame = 0;
};

} // namespace culoom::sim

#endif
