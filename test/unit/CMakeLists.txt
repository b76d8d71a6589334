file(GLOB Sources CONFIGURE_DEPENDS *.cpp)
add_executable(culoom-unit-tests ${Sources})
target_link_libraries(culoom-unit-tests PRIVATE culoomDriver GTest::gtest_main)
