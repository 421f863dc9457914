# What knows about the machine: where CUDA is, and which device to use.
add_library(toolkit STATIC device.c locations.c)
target_compile_definitions(toolkit PUBLIC _GNU_SOURCE)
target_link_libraries(toolkit PUBLIC support ${CMAKE_DL_LIBS})

# A libdevice that scripts/setup fetched goes with the build, so that an installed tree needs
# nothing from the checkout.
file(GLOB fetched ${PROJECT_SOURCE_DIR}/.venv/lib/python3*/site-packages/nvidia/cu*/nvvm/libdevice)
foreach(folder ${fetched})
    file(COPY ${folder} DESTINATION ${PROJECT_BINARY_DIR}/lib/llptx/nvvm)
    install(DIRECTORY ${folder} DESTINATION lib/llptx/nvvm)
endforeach()
