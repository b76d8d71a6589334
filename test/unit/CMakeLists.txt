add_executable(culoom-unit-tests FlagsTest.cpp GeneratedTest.cpp PolyTest.cpp)
target_link_libraries(culoom-unit-tests PRIVATE culoomDriver GTest::gtest_main)
