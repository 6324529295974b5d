# Each driver reads commands from standard input, as `_interfaces.py` describes, and answers each with one line.
cmake_minimum_required(VERSION 3.16)
project(FanlightDrivers C CXX)
find_package(Fanlight REQUIRED)

add_executable(driver_c driver.c)
target_link_libraries(driver_c PRIVATE Fanlight::c)

add_executable(driver_cpp driver.cpp)
target_link_libraries(driver_cpp PRIVATE Fanlight::cpp)
