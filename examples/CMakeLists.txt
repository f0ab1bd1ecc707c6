# cmake -S . -B build -DCMAKE_PREFIX_PATH=PREFIX && cmake --build build
cmake_minimum_required(VERSION 3.13)
project(lttctf_examples C CXX)

find_package(Threads REQUIRED)
find_package(lttctf REQUIRED)

add_executable(server server.c)
target_link_libraries(server PRIVATE lttctf::lttctf Threads::Threads)

add_executable(store store.cpp)
target_link_libraries(store PRIVATE lttctf::lttctf Threads::Threads)
