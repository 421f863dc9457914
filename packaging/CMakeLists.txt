# What an installed tree has beside the product, and the packages that hold such a tree.
include(CMakePackageConfigHelpers)
set(share ${PROJECT_BINARY_DIR}/share)

configure_file(llptx.pc.in ${PROJECT_BINARY_DIR}/lib/pkgconfig/llptx.pc @ONLY)
install(DIRECTORY ${PROJECT_BINARY_DIR}/lib/pkgconfig DESTINATION lib)

set_target_properties(llptx_shared PROPERTIES EXPORT_NAME shared)
set_target_properties(llptx_static PROPERTIES EXPORT_NAME static)
install(EXPORT llptx NAMESPACE llptx:: FILE llptx-config.cmake DESTINATION lib/cmake/llptx)
write_basic_package_version_file(llptx-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/llptx-config-version.cmake DESTINATION lib/cmake/llptx)

add_custom_command(OUTPUT ${share}/man/man1/llptx.1 DEPENDS llptx manual.cmake
    COMMAND ${CMAKE_COMMAND} -D llptx=$<TARGET_FILE:llptx> -D "summary=${PROJECT_DESCRIPTION}"
            -D output=${share}/man/man1/llptx.1 -P ${CMAKE_CURRENT_SOURCE_DIR}/manual.cmake
    VERBATIM)
add_custom_target(manual ALL DEPENDS ${share}/man/man1/llptx.1)
configure_file(completion.bash ${share}/bash-completion/completions/llptx COPYONLY)
install(DIRECTORY ${share} DESTINATION .)

install(FILES ../README.md ../CHANGELOG.md ../LICENSE DESTINATION share/doc/llptx)
install(DIRECTORY ../docs ../examples DESTINATION share/doc/llptx)

string(TOLOWER ${PROJECT_NAME}-${PROJECT_VERSION}-${CMAKE_SYSTEM_NAME}-${CMAKE_SYSTEM_PROCESSOR}
       CPACK_PACKAGE_FILE_NAME)
set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR}/packages)
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_GENERATOR TGZ)

find_program(dpkg dpkg NO_CACHE)
if(dpkg)
    list(APPEND CPACK_GENERATOR DEB)
    execute_process(COMMAND getconf GNU_LIBC_VERSION OUTPUT_VARIABLE libc)
    string(REGEX MATCH "[0-9.]+" libc "${libc}")
    set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
    set(CPACK_DEBIAN_PACKAGE_MAINTAINER "The llptx project")
    set(CPACK_DEBIAN_PACKAGE_DESCRIPTION
        "llptx compiles LLVM IR to PTX, builds CUDA, OpenMP offload and OpenCL\nprograms, and runs them on a GPU or on its simulator.")
    set(CPACK_DEBIAN_PACKAGE_DEPENDS "libc6 (>= ${libc})")
    set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "clang-22, g++, libomp-22-dev, libclc-22, ocl-icd-opencl-dev")
endif()
include(CPack)
