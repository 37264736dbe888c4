# `cpack` makes a tarball and a .deb.
set(CPACK_GENERATOR TGZ DEB)
set(CPACK_PACKAGE_FILE_NAME "rafter-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR}")
set(CPACK_PACKAGE_CONTACT "The rafter authors")
set(CPACK_PACKAGE_DESCRIPTION
  "rafter measures what a card can do in each precision, puts a program's\nkernels under those roofs, and checks published figures.")
set(CPACK_STRIP_FILES ON)
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS
  OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
set(CPACK_PRE_BUILD_SCRIPTS "${CMAKE_CURRENT_LIST_DIR}/DebianLayout.cmake")

set(debian_name_of_x86_64 amd64)
set(debian_name_of_aarch64 arm64)
set(CPACK_DEBIAN_PACKAGE_ARCHITECTURE "${debian_name_of_${CMAKE_SYSTEM_PROCESSOR}}")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS libsqlite3-0) # opened only for Nsight Systems' files
file(CONFIGURE OUTPUT debian/triggers CONTENT "activate-noawait ldconfig\n")
set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA "${PROJECT_BINARY_DIR}/debian/triggers")

# The C library that the compiler builds against, which with a sysroot is not this machine's.
file(CONFIGURE OUTPUT glibc.c CONTENT "#include <features.h>\nglibc __GLIBC__ __GLIBC_MINOR__\n")
execute_process(OUTPUT_VARIABLE expanded COMMAND "${CMAKE_C_COMPILER}" -E -P "${PROJECT_BINARY_DIR}/glibc.c")
if(expanded MATCHES "glibc ([0-9]+) ([0-9]+)")
  set(CPACK_DEBIAN_PACKAGE_DEPENDS "libc6 (>= ${CMAKE_MATCH_1}.${CMAKE_MATCH_2})")
endif()
if(RAFTER_SYSTEM_LIBRARIES)
  string(APPEND CPACK_DEBIAN_PACKAGE_DEPENDS ", libjansson4, zlib1g, libzstd1")
endif()

include(CPack)
