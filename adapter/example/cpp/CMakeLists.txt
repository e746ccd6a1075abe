cmake_minimum_required(VERSION 3.25)
project(example_adapter LANGUAGES CXX)

find_package(conform 0.1 REQUIRED)

add_executable(example_adapter adapter.cpp)
target_link_libraries(example_adapter PRIVATE conform::adapter)
