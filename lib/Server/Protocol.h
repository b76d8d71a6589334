//===- Protocol.h - The protocol's units and framing ------------*- C++ -*-===//

#ifndef CULOOM_LIB_SERVER_PROTOCOL_H
#define CULOOM_LIB_SERVER_PROTOCOL_H

#include "culoom/Driver/Revision.h"
#include "llvm/Support/LSP/Transport.h"

namespace culoom::driver {

/// Columns count UTF-16 units, and a line ends in LF, CRLF or CR.
llvm::lsp::Position positionOf(llvm::StringRef Text, size_t Offset);
/// A column past its line's end stands for that end.
std::optional<unsigned> offsetOf(llvm::StringRef Text, llvm::lsp::Position At);

/// Parameters as they were sent. LLVM's structs would drop a whole message for
/// one field that they don't know how to read.
struct RawParams {
  llvm::json::Object Fields;

  /// The value at a path of keys.
  const llvm::json::Value *find(llvm::ArrayRef<llvm::StringRef> Keys) const;

  template <class T>
  std::optional<T> get(llvm::ArrayRef<llvm::StringRef> Keys) const {
    using llvm::json::fromJSON;
    T Result;
    llvm::json::Path::Root Root;
    const llvm::json::Value *Found = find(Keys);
    return Found && fromJSON(*Found, Result, Root) ? std::optional(Result)
                                                   : std::nullopt;
  }
};
bool fromJSON(const llvm::json::Value &Value, RawParams &Result,
              llvm::json::Path);

/// LLVM's transport stops at a message that isn't JSON-RPC, and knows nothing
/// of a server's life cycle. In place of such a message, or of a request at the
/// wrong time, this input gives a call of this method. Its `code` and `why` are
/// the error to answer with, and its `lostChange` says whether the message may
/// have been a change of text.
inline constexpr llvm::StringLiteral RefusalMethod = "culoom/refuse";
std::unique_ptr<llvm::lsp::JSONTransportInput> checkedStandardInput();

} // namespace culoom::driver

#endif // CULOOM_LIB_SERVER_PROTOCOL_H
