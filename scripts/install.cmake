# What `cmake --install` lays down: the binary, its data, and the adapter interface as a package.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

set_target_properties(conform conform-reference PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS conform conform-reference)
set(data_folder ${CMAKE_INSTALL_DATADIR}/conform)
install(DIRECTORY docs fixtures schema DESTINATION ${data_folder}
  REGEX "/schema/[^/]*\\.[ch]pp$" EXCLUDE)
install(DIRECTORY adapter/example adapter/kits DESTINATION ${data_folder}/adapter
  REGEX "/(node_modules|dist|build|__pycache__|[^/]*\\.egg-info)$" EXCLUDE)
install(FILES LICENSE DESTINATION ${data_folder})

# The interface is exported as source. An archive would bind an adapter to this build's compiler,
# standard library and release of nlohmann_json.
file(GLOB interface_sources RELATIVE ${PROJECT_SOURCE_DIR} adapter/protocol/*.cpp)
list(FILTER interface_sources EXCLUDE REGEX "_test\\.cpp$")
set(interface_folder ${CMAKE_INSTALL_INCLUDEDIR}/conform)
list(TRANSFORM interface_sources PREPEND ${interface_folder}/)
install(DIRECTORY adapter/protocol DESTINATION ${interface_folder}/adapter
  PATTERN *_test.cpp EXCLUDE PATTERN schema EXCLUDE)

add_library(adapter INTERFACE)
target_compile_features(adapter INTERFACE cxx_std_20)
target_include_directories(adapter INTERFACE $<INSTALL_INTERFACE:${interface_folder}>)
target_link_libraries(adapter INTERFACE nlohmann_json::nlohmann_json)
foreach(source IN LISTS interface_sources)
  target_sources(adapter INTERFACE $<INSTALL_INTERFACE:$<INSTALL_PREFIX>/${source}>)
endforeach()

set(package_folder ${CMAKE_INSTALL_DATADIR}/cmake/conform)
install(TARGETS adapter EXPORT conform-targets)
install(EXPORT conform-targets NAMESPACE conform:: DESTINATION ${package_folder})
file(CONFIGURE OUTPUT conform-config.cmake @ONLY CONTENT [[
include(CMakeFindDependencyMacro)
find_dependency(nlohmann_json 3.12)
include(${CMAKE_CURRENT_LIST_DIR}/conform-targets.cmake)
]])
write_basic_package_version_file(conform-config-version.cmake
  COMPATIBILITY SameMinorVersion ARCH_INDEPENDENT)
install(FILES ${PROJECT_BINARY_DIR}/conform-config.cmake
  ${PROJECT_BINARY_DIR}/conform-config-version.cmake DESTINATION ${package_folder})
