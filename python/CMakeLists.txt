# The Python package with its libraries, as the wheel holds it. A plain install leaves it out.
set(in_package COMPONENT python EXCLUDE_FROM_ALL)
install(DIRECTORY llptx DESTINATION . ${in_package} PATTERN __pycache__ EXCLUDE)
install(PROGRAMS $<TARGET_FILE:llptx_shared> DESTINATION llptx RENAME libllptx.so ${in_package})
install(PROGRAMS $<TARGET_FILE:nvvm> DESTINATION llptx ${in_package})
