# Gives the targets culoom::culoom and culoom::runtime, and the function culoom_rewrite.
include("${CMAKE_CURRENT_LIST_DIR}/culoomTargets.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/culoomRewrite.cmake")
