# Only a sanitized build has libFuzzer's `main`.
if(CULOOM_SANITIZE)
  add_executable(culoom-fuzz-directives Directives.cpp)
  target_link_options(culoom-fuzz-directives PRIVATE -fsanitize=fuzzer)
else()
  add_library(culoom-fuzz-directives OBJECT Directives.cpp)
endif()
target_link_libraries(culoom-fuzz-directives PRIVATE culoomDriver)
