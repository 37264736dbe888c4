# Jansson, uthash, zlib and zstd's decoder. They are built from the releases in packaging/pins.txt, so
# that rafter needs only libc, and its build needs no root.
set(RAFTER_ARCHIVES "${PROJECT_BINARY_DIR}/archives" CACHE PATH
  "Where the libraries' source archives are, or are downloaded to")
option(RAFTER_SYSTEM_LIBRARIES "Link the system's Jansson, zlib and zstd, and download nothing" OFF)

add_library(rafter_third_party INTERFACE)
if(RAFTER_SYSTEM_LIBRARIES)
  foreach(header jansson uthash zlib zstd)
    find_path(RAFTER_${header}_INCLUDE ${header}.h REQUIRED)
    target_include_directories(rafter_third_party SYSTEM INTERFACE "${RAFTER_${header}_INCLUDE}")
  endforeach()
  foreach(library jansson z zstd)
    find_library(RAFTER_${library}_LIBRARY ${library} REQUIRED)
    target_link_libraries(rafter_third_party INTERFACE "${RAFTER_${library}_LIBRARY}")
  endforeach()
  return()
endif()

set(pins "${PROJECT_SOURCE_DIR}/packaging/pins.txt")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${pins}")

# Sets `archive` to a file whose SHA-256 is pinned for NAME, or to nothing. tools/setup fills .deps/.
function(rafter_find_archive name)
  file(STRINGS "${pins}" pinned REGEX "^(release|debian) ${name} ")
  file(GLOB candidates "${RAFTER_ARCHIVES}/*.tar.*" "${PROJECT_SOURCE_DIR}/.deps/archives/*.tar.*")
  set(archive "" PARENT_SCOPE)
  foreach(candidate IN LISTS candidates)
    file(SHA256 "${candidate}" sha256)
    if(pinned MATCHES " ${sha256} ")
      set(archive "${candidate}" PARENT_SCOPE)
      return()
    endif()
  endforeach()
endfunction()

# Unpacks the files of NAME that match the patterns, and sets NAME_source to their folder. Every way
# of getting it gives the same version, and if none works the build stops.
function(rafter_unpack name)
  file(STRINGS "${pins}" url REGEX "^release ${name} ")
  string(REGEX REPLACE ".* " "" url "${url}")
  rafter_find_archive(${name})
  if(NOT archive)
    get_filename_component(download "${url}" NAME)
    set(download "${RAFTER_ARCHIVES}/${name}_${download}")
    file(DOWNLOAD "${url}" "${download}" STATUS outcome INACTIVITY_TIMEOUT 30 TIMEOUT 120 TLS_VERIFY ON)
    rafter_find_archive(${name})
  endif()
  if(NOT archive)
    file(REMOVE "${download}")
    execute_process(COMMAND "${PROJECT_SOURCE_DIR}/tools/fetch-libraries" "${RAFTER_ARCHIVES}")
    rafter_find_archive(${name})
  endif()
  if(NOT archive)
    list(GET outcome 1 reason)
    string(REPLACE "No error" "its SHA-256 is not the pinned one" reason "${reason}")
    message(FATAL_ERROR "Could not get ${url}: ${reason}. Put that file into ${RAFTER_ARCHIVES}, or "
      "set RAFTER_SYSTEM_LIBRARIES=ON; see docs/install.md.")
  endif()
  file(SHA256 "${archive}" sha256)
  string(SUBSTRING "${sha256}" 0 8 sha256)
  set(folder "${PROJECT_BINARY_DIR}/third_party/${name}-${sha256}")
  if(NOT EXISTS "${folder}/unpacked")
    file(ARCHIVE_EXTRACT INPUT "${archive}" DESTINATION "${folder}" PATTERNS "*/LICENSE" ${ARGN})
    file(TOUCH "${folder}/unpacked")
  endif()
  file(GLOB source "${folder}/${name}-*")
  set(${name}_source "${source}" PARENT_SCOPE)
endfunction()

# A static library that exports nothing, from SOURCES in FOLDER, where its headers are too.
function(rafter_compile_in name folder)
  cmake_parse_arguments(library "" "" "SOURCES;DEFINES" ${ARGN})
  list(TRANSFORM library_SOURCES PREPEND "${folder}/")
  file(GLOB sources ${library_SOURCES})
  add_library(rafter_${name} STATIC ${sources})
  target_compile_definitions(rafter_${name} PRIVATE ${library_DEFINES})
  target_include_directories(rafter_${name} SYSTEM PUBLIC "${folder}")
  # Our warnings and sanitizers are for our own code.
  set_target_properties(rafter_${name} PROPERTIES COMPILE_OPTIONS -w C_VISIBILITY_PRESET hidden)
  target_link_libraries(rafter_third_party INTERFACE rafter_${name})
endfunction()

rafter_unpack(uthash "*/src/*")
target_include_directories(rafter_third_party SYSTEM INTERFACE "${uthash_source}/src")

rafter_unpack(jansson "*/src/*")
rafter_compile_in(jansson "${jansson_source}/src" SOURCES *.c DEFINES HAVE_CONFIG_H)
target_include_directories(rafter_jansson SYSTEM PUBLIC "${PROJECT_BINARY_DIR}/third_party")

# These settings are those that Jansson's configure script finds on any Linux with GCC or Clang.
set(json_inline inline)
set(json_have_localeconv 0) # it races between threads; rafter always runs in the C locale
foreach(feature long_long atomic_builtins sync_builtins)
  set(json_have_${feature} 1)
endforeach()
configure_file("${jansson_source}/src/jansson_config.h.in" third_party/jansson_config.h @ONLY)

set(features ATOMIC_BUILTINS CLOSE ENDIAN_H FCNTL_H GETPID GETTIMEOFDAY OPEN READ SCHED_H
             SCHED_YIELD STDINT_H SYS_PARAM_H SYS_STAT_H SYS_TIME_H SYS_TYPES_H UNISTD_H)
list(TRANSFORM features REPLACE ".+" "#define HAVE_\\0 1\n")
string(JOIN "" defines ${features} "#define USE_URANDOM 1\n")
file(CONFIGURE OUTPUT third_party/jansson_private_config.h CONTENT "${defines}")

rafter_unpack(zlib "*.c" "*.h")
rafter_compile_in(zlib "${zlib_source}" DEFINES HAVE_UNISTD_H
  SOURCES adler32.c crc32.c inffast.c inflate.c inftrees.c zutil.c)

# One plain C variant of each of its loops, which builds for any processor and in half the time.
rafter_unpack(zstd "*/lib/*.h" "*/lib/common/*" "*/lib/decompress/*")
rafter_compile_in(zstd "${zstd_source}/lib"
  SOURCES decompress/*.c common/entropy_common.c common/error_private.c common/fse_decompress.c
    common/xxhash.c common/zstd_common.c
  DEFINES ZSTD_DISABLE_ASM DYNAMIC_BMI2=0 HUF_FORCE_DECOMPRESS_X1 ZSTD_FORCE_DECOMPRESS_SEQUENCES_SHORT
    ZSTD_TRACE=0 ZSTDLIB_VISIBLE= ZSTDERRORLIB_VISIBLE=)
