# cmake -S . -B build -DCMAKE_PREFIX_PATH=<the unpacked archive> && cmake --build build
cmake_minimum_required(VERSION 3.16)
project(FanlightExamples C CXX)
find_package(Fanlight REQUIRED)

add_executable(daylight_c daylight.c)
target_link_libraries(daylight_c PRIVATE Fanlight::c)

add_executable(daylight_cpp daylight.cpp)
target_link_libraries(daylight_cpp PRIVATE Fanlight::cpp)
target_compile_definitions(daylight_cpp PRIVATE WORKER_FOLDER="${Fanlight_WORKER_FOLDER}")

add_executable(skylight skylight.cpp)
target_link_libraries(skylight PRIVATE Fanlight::cpp)
