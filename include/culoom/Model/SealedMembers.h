//===- SealedMembers.h - Private members, from outside ----------*- C++ -*-===//
//
// Generated code is no friend of the user's classes. It reaches a private
// member through a key, a tag type for which `memberOf(Key())` is a pointer to
// that member. `defineKey` writes its declarations.
//
//===----------------------------------------------------------------------===//

#ifndef CULOOM_MODEL_SEALEDMEMBERS_H
#define CULOOM_MODEL_SEALEDMEMBERS_H

#include "culoom/Basic/Message.h"
#include <string>
#include <vector>

namespace clang {
class FieldDecl;
} // namespace clang

namespace culoom {

class SealedMembers {
public:
  struct Member {
    const clang::FieldDecl *Field;
    std::string Key;
  };

  SealedMembers() = default;
  /// The keys are to stand at \p Destination, and to start with \p Prefix.
  SealedMembers(std::string Prefix, clang::SourceLocation Destination)
      : Prefix(std::move(Prefix)), Destination(Destination) {}

  /// Whether \p Field is public, or can have a key.
  bool canReach(const clang::FieldDecl &Field) const;
  /// \p Field of \p Object, which is a postfix expression. Adds the key if it
  /// is new.
  std::string select(const std::string &Object, const clang::FieldDecl &Field,
                     bool IsArrow = false);
  /// Gives the members in \p Said the spelling that the user knows.
  void unseal(Message &Said) const;
  std::string unsealed(std::string Text) const;
  const std::vector<Member> &all() const { return All; }

private:
  std::string Prefix;
  clang::SourceLocation Destination;
  std::vector<Member> All;
};

} // namespace culoom

#endif // CULOOM_MODEL_SEALEDMEMBERS_H
