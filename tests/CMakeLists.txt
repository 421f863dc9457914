# Each folder that holds test_*.py files is one test, run by pytest. A folder of C tests brings a
# CMakeLists.txt of its own.
find_program(python python3 HINTS ${PROJECT_SOURCE_DIR}/.venv/bin NO_CACHE)

set(test_environment LLPTX_BUILD_DIR=${PROJECT_BINARY_DIR} PYTHONDONTWRITEBYTECODE=1)
if(LLPTX_SANITIZE)
    # Python itself leaks; conftest.py turns the check on again for the programs that it starts.
    list(APPEND test_environment LD_PRELOAD=${SANITIZER_RUNTIME} ASAN_OPTIONS=detect_leaks=0
         LLPTX_SANITIZER_RUNTIME=${SANITIZER_RUNTIME})
endif()

file(GLOB files CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */test_*.py)
list(TRANSFORM files REPLACE "/.*" "" OUTPUT_VARIABLE areas)
list(REMOVE_DUPLICATES areas)
foreach(area ${areas})
    add_test(NAME ${area} COMMAND ${python} -m pytest tests/${area}
             WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
    set_tests_properties(${area} PROPERTIES ENVIRONMENT "${test_environment}" TIMEOUT 1200)
endforeach()

# The benchmark kernels' IR and nvcc's PTX are made once, and kept in the build folder.
add_test(NAME prepare_kernels COMMAND ${python} -B -m bench.prepare
         WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
set_tests_properties(prepare_kernels PROPERTIES
    ENVIRONMENT LLPTX_BUILD_DIR=${PROJECT_BINARY_DIR} FIXTURES_SETUP kernel_inputs
    SKIP_RETURN_CODE 77)
set_tests_properties(kernels PROPERTIES FIXTURES_REQUIRED kernel_inputs)

file(GLOB projects CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(project ${projects})
    cmake_path(GET project PARENT_PATH folder)
    add_subdirectory(${folder})
endforeach()
