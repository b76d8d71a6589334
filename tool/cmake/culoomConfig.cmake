# Gives culoom_rewrite, and the targets culoom::culoom, culoom::runtime, culoom::managed_heap and
# culoom::cublas.
include("${CMAKE_CURRENT_LIST_DIR}/culoomTargets.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/culoomRewrite.cmake")
