cmake_minimum_required(VERSION 3.22)
project(power LANGUAGES CXX)
add_executable(power power.cpp)
