//===- Tracer.cpp - One parse's tokens and types in another's terms -------===//

#include "Validate/Tracer.h"
#include "culoom/Basic/Text.h"
#include "culoom/Syntax/Syntax.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/DeclTemplate.h"
#include "clang/Basic/SourceManager.h"

using namespace clang;
using namespace culoom;
using namespace culoom::driver;

bool culoom::driver::isRuntime(const Decl &D) {
  return outermostNamespace(D) == "culoom";
}

Tracer::Tracer(Unit &Input, Unit &Own, const RewrittenFiles &Files)
    : Own(Own), InputSources(Input.context().getSourceManager()),
      Sources(Own.context().getSourceManager()), Files(Files) {
  for (unsigned Index = 0; Index < InputSources.local_sloc_entry_size();
       ++Index)
    if (const SrcMgr::SLocEntry &Entry = InputSources.getLocalSLocEntry(Index);
        Entry.isFile() && Entry.getFile().getContentCache().OrigEntry)
      Starts.try_emplace(Entry.getFile().getName(),
                         SourceLocation::getFromRawEncoding(Entry.getOffset()));
}

std::pair<Tracer::File, unsigned> Tracer::decompose(SourceLocation Loc) {
  const auto [Id, Offset] = Sources.getDecomposedLoc(Loc);
  const auto [Entry, IsNew] = Known.try_emplace(Id);
  if (IsNew && Id.isValid()) {
    const Draft *Text = Files.empty() || Sources.isInSystemHeader(Loc)
                            ? nullptr
                            : Own.draftOf(Id);
    const auto Changed = Text ? Files.find(Text->Path) : Files.end();
    Entry->second = {
        Starts.lookup(Sources.getSLocEntry(Id).getFile().getName()),
        Changed == Files.end() ? nullptr : &Changed->second};
  }
  return {Entry->second, Offset};
}

SourceLocation Tracer::firstInclusion(SourceLocation InInput) const {
  const auto [Id, Offset] = InputSources.getDecomposedLoc(InInput);
  const SourceLocation Start =
      Id.isValid()
          ? Starts.lookup(InputSources.getSLocEntry(Id).getFile().getName())
          : SourceLocation();
  return Start.isValid() ? Start.getLocWithOffset(int(Offset)) : Start;
}

TokenId Tracer::idOf(SourceLocation InInput) const {
  return {firstInclusion(InputSources.getExpansionLoc(InInput)),
          firstInclusion(InputSources.getSpellingLoc(InInput))};
}

ArrayRef<TracedText::Origin> Tracer::tagsAt(SourceLocation Loc) {
  const auto [In, Offset] = decompose(Loc);
  if (!In.Changes)
    return {};
  const auto Found = std::ranges::equal_range(In.Changes->Origins, Offset, {},
                                              &TracedText::Origin::Offset);
  return {std::to_address(Found.begin()), Found.size()};
}

bool Tracer::isGenerated(SourceLocation Loc) {
  const auto [In, Offset] = decompose(Sources.getExpansionLoc(Loc));
  return In.Changes && In.Changes->Step.authorOf(Offset);
}

SmallVector<SourceLocation, 1> Tracer::inInput(SourceLocation InFile) {
  if (const ArrayRef<TracedText::Origin> Tags = tagsAt(InFile); !Tags.empty())
    return llvm::to_vector<1>(
        llvm::map_range(Tags, std::mem_fn(&TracedText::Origin::Loc)));
  const auto [In, Offset] = decompose(InFile);
  if (In.Start.isInvalid() || isGenerated(InFile))
    return {};
  return {In.Start.getLocWithOffset(
      int(In.Changes ? In.Changes->Step.origin(Offset) : Offset))};
}

SmallVector<TokenId, 1> Tracer::origins(SourceLocation Loc) {
  SmallVector<TokenId, 1> Result;
  if (Loc.isInvalid())
    return Result;
  for (const SourceLocation Use : inInput(Sources.getExpansionLoc(Loc)))
    Result.push_back(idOf(Use));
  if (Loc.isFileID() || Result.empty())
    return Result;
  const auto Spelled = inInput(Sources.getSpellingLoc(Loc));
  return {{Result[0].first,
           Spelled.empty() ? SourceLocation() : idOf(Spelled[0]).second}};
}

SmallVector<TokenId, 1> Tracer::origins(const NamedDecl &D) {
  const Decl *Written = &D;
  if (const auto *Function = dyn_cast<FunctionDecl>(&D);
      Function &&
      Function->getTemplateSpecializationKind() != TSK_ExplicitSpecialization)
    if (const FunctionDecl *Pattern =
            Function->getTemplateInstantiationPattern(/*ForDefinition=*/false))
      Written = Pattern;
  SmallVector<TokenId, 1> Result;
  for (const Decl *Each : Written->redecls())
    Result.append(origins(Each->getLocation()));
  return Result;
}

SourceLocation Tracer::nearestOrigin(SourceLocation Loc) {
  Loc = Sources.getExpansionLoc(Loc);
  const auto [In, Offset] = decompose(Loc);
  if (!In.Changes)
    return {};
  const StringRef Text = In.Changes->Step.text();
  const ArrayRef<TracedText::Origin> All = In.Changes->Origins;
  const auto *Next =
      std::ranges::lower_bound(All, Offset, {}, &TracedText::Origin::Offset);
  if (Next != All.end() && Next->Offset < Text.find('\n', Offset))
    return Next->Loc;
  if (Next != All.begin() && Next[-1].Offset >= lineStart(Text, Offset))
    return Next[-1].Loc;
  return {};
}

llvm::hash_code Tracer::fingerprint(const TemplateArgument &Argument) {
  if (Argument.getKind() == TemplateArgument::Type)
    return fingerprint(Argument.getAsType());
  if (Argument.getKind() == TemplateArgument::Integral)
    return hash_value(Argument.getAsIntegral());
  llvm::hash_code Code = llvm::hash_value(Argument.getKind());
  if (Argument.getKind() == TemplateArgument::Pack)
    for (const TemplateArgument &Each : Argument.pack_elements())
      Code = llvm::hash_combine(Code, fingerprint(Each));
  return Code;
}

llvm::hash_code Tracer::fingerprint(const TagDecl &Tag) {
  const auto *Instance = dyn_cast<ClassTemplateSpecializationDecl>(&Tag);
  const auto *Class = dyn_cast<CXXRecordDecl>(&Tag);
  if (Class && Class->isLambda())
    return {0};
  // `warp` copies a class as Copy<Original, Store>, with its nested types.
  if (Instance && !isLibrary(Tag) && Instance->getTemplateArgs().size() == 2 &&
      origins(Instance->getSpecializedTemplate()->getLocation()).empty())
    if (const TemplateArgument &First = Instance->getTemplateArgs()[0];
        First.getKind() == TemplateArgument::Type &&
        First.getAsType()->isRecordType())
      return fingerprint(*First.getAsType()->getAsTagDecl());
  // The device's `complex` is in another namespace than the host's.
  llvm::hash_code Code = hash_value(Tag.getName());
  if (!isLibrary(Tag)) {
    const Decl *Named = Tag.getDefinitionOrSelf();
    if (Instance)
      Named = Instance->getSpecializedTemplate()->getCanonicalDecl();
    if (const auto Found = origins(Named->getLocation()); !Found.empty())
      Code = llvm::hash_combine(Found[0].first.getRawEncoding(),
                                Found[0].second.getRawEncoding());
  }
  if (Instance)
    for (const TemplateArgument &Each : Instance->getTemplateArgs().asArray())
      Code = llvm::hash_combine(Code, fingerprint(Each));
  if (const auto *Outer = dyn_cast<TagDecl>(Tag.getDeclContext()))
    Code = llvm::hash_combine(Code, fingerprint(*Outer));
  return Code;
}

llvm::hash_code Tracer::fingerprint(QualType Given) {
  const Type *Bare = referentOf(Given).getCanonicalType().getTypePtr();
  if (const auto Found = Fingerprints.find(Bare); Found != Fingerprints.end())
    return Found->second;
  llvm::hash_code Code = llvm::hash_value(Bare->getTypeClass());
  const auto Add = [&](auto Part) { Code = llvm::hash_combine(Code, Part); };
  if (const auto *Builtin = dyn_cast<BuiltinType>(Bare))
    Add(Builtin->getKind());
  else if (const TagDecl *Tag = Bare->getAsTagDecl())
    Add(fingerprint(*Tag));
  else if (const auto *Array = dyn_cast<ArrayType>(Bare))
    Add(fingerprint(Array->getElementType()));
  else if (!Bare->getPointeeType().isNull())
    Add(fingerprint(Bare->getPointeeType()));
  if (const auto *Array = dyn_cast<ConstantArrayType>(Bare))
    Add(Array->getZExtSize());
  return Fingerprints[Bare] = Code;
}
