//===- Assembler.h - One directive's text in its file -----------*- C++ -*-===//
//
// A directive in a template is planned once for each instantiation. The
// instantiations with the same text share a struct, and `if constexpr` chooses
// among the structs.
//
//===----------------------------------------------------------------------===//

#ifndef CULOOM_LIB_MAPREDUCE_EMIT_ASSEMBLER_H
#define CULOOM_LIB_MAPREDUCE_EMIT_ASSEMBLER_H

#include "Emit.h"
#include "culoom/Basic/NameAllocator.h"
#include "culoom/Edit/Generated.h"

namespace culoom {

/// Whether an `if` can stand where \p D does. It can't after a loop pragma of
/// OpenMP or OpenACC, and that is added to \p Messages.
bool canReplace(const Directive &D, std::vector<Message> &Messages);

/// What the names of the structs for \p Function start with.
std::string structStem(const clang::FunctionDecl &Function);

/// Where a struct stands: before a declaration, inside more namespaces.
struct StructHome {
  const clang::Decl *Before;
  std::vector<const clang::NamespaceDecl *> Namespaces = {};
  /// What the call needs before the struct's name.
  std::string Qualifier = {};
};

/// Text that goes before a declaration at namespace scope.
struct Definition {
  const clang::Decl *Before;
  std::string Text;
  bool UsesHostComplex = false;
};

struct AssembledRegion {
  Definition Struct;
  /// Statements, and then an `if` under which the user's statement is the
  /// fallback.
  std::string Announcements, Call;
};

class Assembler {
public:
  /// \p Names holds the names of the file's structs.
  Assembler(const clang::FunctionDecl &Function, NameAllocator &Names);

  /// What the names beside the next instantiation's struct start with.
  std::string nextPrefix() const;
  /// Returns false if \p Instance needs a struct of its own but no constant
  /// condition tells it from an earlier instantiation.
  bool add(OutlinedRegion Instance);
  /// \p NeedsElse: an `else` after the user's statement must not join the new
  /// `if`.
  AssembledRegion assemble(const StructHome &Home, bool NeedsElse);

private:
  struct Variant {
    OutlinedRegion Text;
    /// The condition for each instantiation that shares it.
    std::vector<std::string> Instances;
  };

  const clang::FunctionDecl &Function;
  NameAllocator &Names;
  const std::string FirstName;
  std::vector<Variant> Variants;
  /// The two conditions of every instantiation.
  std::vector<std::string> SuitableTypes, Instances;
};

} // namespace culoom

#endif // CULOOM_LIB_MAPREDUCE_EMIT_ASSEMBLER_H
