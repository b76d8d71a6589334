// PTX as it is written. Names are slices of the text, and nothing is resolved.

#ifndef CULOOM_SIM_PTX_SYNTAX_H
#define CULOOM_SIM_PTX_SYNTAX_H

#include "Support/Report.h"
#include "llvm/ADT/SmallVector.h"
#include "llvm/ADT/StringRef.h"
#include <cstdint>
#include <optional>
#include <vector>

namespace culoom::sim::ptx {

enum class TypeKind : uint8_t {
  None,
  Predicate,
  Untyped,
  Unsigned,
  Signed,
  Float,
  BFloat,
  TF32,
  E4M3,
  E5M2
};

struct Type {
  TypeKind Kind = TypeKind::None;
  /// The width of one element.
  uint8_t Bits = 0;
  /// 2 for a packed pair such as `f16x2`.
  uint8_t Count = 1;

  unsigned bytes() const { return Bits * Count / 8; }
  bool isSigned() const { return Kind == TypeKind::Signed; }
  bool isFloat() const { return Kind >= TypeKind::Float; }
  bool isInteger() const { return Kind >= TypeKind::Untyped && !isFloat(); }
  bool operator==(const Type &) const = default;
};

constexpr Type Pred{TypeKind::Predicate, 8};
constexpr Type U32{TypeKind::Unsigned, 32};
constexpr Type S32{TypeKind::Signed, 32};
constexpr Type U64{TypeKind::Unsigned, 64};
constexpr Type F16{TypeKind::Float, 16};
constexpr Type F32{TypeKind::Float, 32};
constexpr Type F64{TypeKind::Float, 64};

enum class Space : uint8_t {
  Generic,
  Global,
  Const,
  Shared,
  Local,
  Param,
  Register
};

enum class OperandKind : uint8_t {
  Name,    ///< `%r1`, `!%p1` or `table+8`
  Integer, ///< `-3`
  Single,  ///< `0f3F800000`
  Double,  ///< `0d3FF0000000000000` or `1.0`
  Address, ///< `[%rd1+8]`
  List,    ///< `{a, b}`, `(a, b)` or `a|b`
};

struct Operand {
  OperandKind Kind = OperandKind::Name;
  llvm::StringRef Name;
  /// A literal's bits, or the offset from the name.
  uint64_t Value = 0;
  bool Negated = false;
  /// In an initializer, the byte to take: `0xFF00(table)`.
  uint64_t ByteMask = 0;
  std::vector<Operand> Items;
};

struct Variable {
  llvm::StringRef Name;
  Space Home = Space::Generic;
  Type Element;
  uint64_t Size = 0;
  uint64_t Align = 1;
  /// N in `%r<N>`.
  std::optional<unsigned> Registers;
  bool Extern = false;
  bool Managed = false;
  std::vector<Operand> Initializer;
  unsigned Scope = 0;
};

struct Statement {
  llvm::StringRef Text;
  std::optional<Operand> Guard;
  llvm::StringRef Opcode;
  llvm::SmallVector<llvm::StringRef, 4> Modifiers;
  std::vector<Operand> Operands;
  unsigned Scope = 0;
};

struct Label {
  llvm::StringRef Name;
  unsigned Scope;
  /// The statement that follows it.
  unsigned Position;
  /// The labels of a `.branchtargets` list.
  std::vector<llvm::StringRef> Targets;
};

struct Body {
  /// The scope around each scope. Scope 0 is the function's.
  std::vector<unsigned> Parents = {0};
  std::vector<Variable> Variables;
  std::vector<Label> Labels;
  std::vector<Statement> Statements;
};

struct Function {
  llvm::StringRef Name;
  bool IsKernel = false;
  std::vector<Variable> Parameters;
  std::vector<Variable> Results;
  std::optional<Dim3> MaxBlock;
  std::optional<Dim3> RequiredBlock;
  /// A directive that changes how the kernel runs, and is not modelled.
  llvm::StringRef UnknownDirective;
  /// Left as text until a launch needs it.
  llvm::StringRef Text;
};

struct File {
  /// 90 for `.target sm_90`.
  unsigned Target = 0;
  std::vector<Variable> Variables;
  /// Definitions only.
  std::vector<Function> Functions;
};

std::optional<Type> parseType(llvm::StringRef Name);
std::optional<Space> parseSpace(llvm::StringRef Name);
File parseFile(llvm::StringRef Text);
Body parseBody(llvm::StringRef Text);

} // namespace culoom::sim::ptx

#endif
