add_executable(culoom main.cpp)
target_link_libraries(culoom PRIVATE culoomDriver)
target_compile_definitions(culoom PRIVATE CULOOM_VERSION="${PROJECT_VERSION}")
