// What the code for each opcode uses to read one statement and emit its steps.

#ifndef CULOOM_SIM_DEVICE_DECODER_H
#define CULOOM_SIM_DEVICE_DECODER_H

#include "Device/Linker.h"
#include <deque>

namespace culoom::sim {

/// A statement is understood only if every modifier and operand is taken and
/// nothing is rejected. Any other becomes an instruction that ends the run when
/// it is executed. After a rejection the methods return harmless values, so
/// callers need not check.
class Decoder {
public:
  Decoder(Linker &Link, const ptx::Statement &Statement);

  void decode(std::vector<Inst> &Out);

  llvm::StringRef opcode() const { return Statement.Opcode; }
  bool isGuarded() const { return Statement.Guard.has_value(); }
  bool has(llvm::StringRef Modifier) const {
    return is_contained(Modifiers, Modifier);
  }
  Linker &linker() const { return Link; }
  void reject() { Rejected = true; }

  bool take(llvm::StringRef Modifier);
  /// Takes the first of \p Choices that is there, and returns its index.
  std::optional<unsigned> takeOneOf(llvm::ArrayRef<llvm::StringRef> Choices);
  unsigned requireOneOf(llvm::ArrayRef<llvm::StringRef> Choices);
  /// Takes a modifier that starts with \p Prefix, and returns it or nothing.
  llvm::StringRef takePrefixed(llvm::StringRef Prefix);
  Type peekType() const;
  Type takeType();
  Space takeSpace();

  unsigned operandCount() const { return Statement.Operands.size(); }
  const ptx::Operand &operand(unsigned Index);
  std::optional<Symbol> lookup(llvm::StringRef Name) const {
    return Link.lookup(Name, Statement.Scope);
  }

  Slot source(const ptx::Operand &Value, Type Ty);
  Slot source(unsigned Index, Type Ty) { return source(operand(Index), Ty); }
  Slot target(const ptx::Operand &Value);
  Slot target(unsigned Index) { return target(operand(Index)); }
  /// For an operand that may be a list. A 128-bit register is two slots.
  llvm::SmallVector<Slot, 4> sources(unsigned Index, Type Ty);
  llvm::SmallVector<Slot, 4> targets(unsigned Index, Type Ty = {});
  /// Makes the operand the address of \p Access.
  void address(unsigned Index, Inst &Access);
  uint64_t literal(unsigned Index);

  Slot constant(uint64_t Value) const { return Link.constant(Value); }
  Slot temporary() { return Link.temporary(Temporaries++); }

  /// Adds a step. A null handler rejects the statement.
  Inst &emit(Handler Run, llvm::ArrayRef<Slot> Ops = {});
  /// Adds a step whose result is a new temporary, in `Ops[0]`.
  Inst &emitTemporary(Handler Run, llvm::ArrayRef<Slot> Sources);
  Slot compute(Handler Run, llvm::ArrayRef<Slot> Sources) {
    return emitTemporary(Run, Sources).Ops[0];
  }
  /// Adds a step with the statement's own operands: a result, then sources.
  Inst &emitSimple(Handler Run, llvm::ArrayRef<Type> SourceTypes);
  /// Makes \p Value, the last step's result or any other slot, go to \p Target.
  void assign(Slot Target, Slot Value);

private:
  Slot named(const ptx::Operand &Value);
  void dispatch();

  Linker &Link;
  const ptx::Statement &Statement;
  llvm::SmallVector<llvm::StringRef, 4> Modifiers;
  std::deque<Inst> Steps;
  uint64_t UsedOperands = 0;
  unsigned Temporaries = 0;
  Slot LastComputed = NoSlot;
  bool Rejected = false;
};

} // namespace culoom::sim

#endif
