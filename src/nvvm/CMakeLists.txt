# libnvvm.so.4, in a folder that serves as LIBNVVM_HOME.
set(home ${PROJECT_BINARY_DIR}/lib/llptx/nvvm)

add_library(nvvm_objects OBJECT job.c nvidia.c nvvm.c)
target_link_libraries(nvvm_objects PUBLIC llptx_static toolkit)

add_library(nvvm SHARED)
target_link_libraries(nvvm PRIVATE nvvm_objects)
target_link_options(nvvm PRIVATE LINKER:--no-undefined,--exclude-libs,ALL)
set_target_properties(nvvm PROPERTIES SOVERSION 4 LIBRARY_OUTPUT_DIRECTORY ${home}/lib64)
configure_file(nvvm.h ${home}/include/nvvm.h COPYONLY)

# Clients expect libdevice here, and with a copy an installed tree needs nothing from the checkout.
file(GLOB fetched ${PROJECT_SOURCE_DIR}/.venv/lib/python3*/site-packages/nvidia/cu*)
find_program(ptxas ptxas NO_CACHE)
if(ptxas)
    file(REAL_PATH ${ptxas} ptxas)
    cmake_path(GET ptxas PARENT_PATH tools)
endif()
find_file(libdevice libdevice.10.bc NO_CACHE
    HINTS ENV CUDA_HOME ENV CUDA_PATH ${tools}/.. /usr/local/cuda /usr/lib ${fetched}
    PATH_SUFFIXES nvvm/libdevice nvidia-cuda-toolkit/libdevice)
if(libdevice)
    configure_file(${libdevice} ${home}/libdevice/libdevice.10.bc COPYONLY)
endif()

# NVIDIA's samples look for a folder named nvvm inside LIBNVVM_HOME, and silently take the toolkit's
# library if there is none.
file(MAKE_DIRECTORY ${home}/nvvm ${home}/libdevice)
foreach(folder include lib64 libdevice)
    file(CREATE_LINK ../${folder} ${home}/nvvm/${folder} SYMBOLIC)
endforeach()

install(DIRECTORY ${home} DESTINATION lib/llptx USE_SOURCE_PERMISSIONS)
