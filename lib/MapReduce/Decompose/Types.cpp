//===- Types.cpp - Which objects may have a copy on the device ------------===//

#include "Decompose/Types.h"
#include "culoom/Syntax/Syntax.h"
#include "culoom/runtime/Contract.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/DeclCXX.h"
#include "llvm/ADT/StringSwitch.h"

using namespace clang;
using namespace culoom;

bool culoom::isPlain(QualType Type, const ASTContext &Context) {
  Type = Context.getBaseElementType(Type);
  const RecordDecl *Record = Type->getAsRecordDecl();
  return !Type->isIncompleteType() && !Type->isPointerOrReferenceType() &&
         isBitwiseCopyable(Type, Context) && !(Record && holdsPointer(*Record));
}

bool culoom::mayBeCached(QualType Type, const ASTContext &Context) {
  return isPlain(Type, Context) &&
         (Type->isArrayType() ||
          libraryTypeOf(Type) == LibraryType::Container ||
          Context.getTypeSizeInChars(Type).getQuantity() >
              culoom::detail::MaxUncachedBytes);
}

bool culoom::mayHoldCached(QualType Type, const ASTContext &Context) {
  return mayBeCached(Type, Context) ||
         (Type->isObjectType() && !Type->isIncompleteType() &&
          libraryTypeOf(Type) != LibraryType::Stream &&
          Context.getTypeSizeInChars(Type).getQuantity() >
              culoom::detail::MaxUncachedBytes);
}

LibraryType culoom::libraryTypeOf(QualType Type) {
  using enum LibraryType;
  const std::string Full = libraryClass(Type);
  StringRef Name = Full;
  if (isNumberClass(Type) || Name == "culoom::Search")
    return Value;
  if (isMdspan(Type))
    return View;
  if (Name == "__normal_iterator")
    return Iterator;
  Name.consume_front("cuda::");
  if (!Name.consume_front("std::"))
    return Unknown;
  // A vector<bool> has no elements that a pointer could reach.
  if (Name == "vector")
    return templateArgumentsOf(Type)[0].getAsType()->isBooleanType() ? Unknown
                                                                     : Vector;
  return llvm::StringSwitch<LibraryType>(Name)
      .Cases({"basic_string", "array"}, Container)
      .Cases({"span", "unique_ptr", "shared_ptr", "__shared_ptr",
              "__shared_ptr_access"},
             View)
      .Cases({"duration", "time_point", "allocator"}, Value)
      .StartsWith("_Set", Value)
      .EndsWith("_engine", Value)
      .EndsWith("_distribution", Value)
      .Cases({"ios_base", "basic_ios"}, Stream)
      .EndsWith("stream", Stream)
      .Default(Unknown);
}

bool culoom::holdsPlainElements(QualType Type, const ASTContext &Context) {
  const LibraryType Kind = libraryTypeOf(Type);
  return (Kind == LibraryType::Vector || Kind == LibraryType::Container) &&
         isPlain(templateArgumentsOf(Type)[0].getAsType(), Context);
}

bool culoom::swapsOnlyPointers(QualType Type, const ASTContext &Context) {
  const LibraryType Kind = libraryTypeOf(Type);
  if (Type->isScalarType() || Kind == LibraryType::Vector ||
      Kind == LibraryType::View)
    return true;
  const CXXRecordDecl *Class = Type->getAsCXXRecordDecl();
  return Class && !isLibrary(*Class) && !Class->getNumBases() &&
         !mayBeCached(Type, Context) &&
         !Class->hasUserDeclaredCopyConstructor() &&
         !Class->hasUserDeclaredCopyAssignment() &&
         !Class->hasUserDeclaredMoveOperation() &&
         !Class->hasUserDeclaredDestructor() &&
         llvm::all_of(Class->fields(), [&](const FieldDecl *Field) {
           return swapsOnlyPointers(Field->getType(), Context);
         });
}
