# What is installed beside the library, and the .deb that holds it all.
set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME programs)
set(share "${CMAKE_INSTALL_DATADIR}")
install(TARGETS warplens-cli)
install(TARGETS warplens-runner DESTINATION libexec/warplens)
install(FILES app/dataset/dask_export.py DESTINATION "${share}/warplens")
install(DIRECTORY docs/ DESTINATION "${share}/doc/warplens")
install(FILES docs/licences.md DESTINATION "${share}/doc/warplens" RENAME copyright)
# describe_programs.py writes the man pages and the completions there.
install(DIRECTORY "${CMAKE_BINARY_DIR}/described/" DESTINATION "${share}" OPTIONAL)
if(WARPLENS_WINDOW)
    install(TARGETS warplens)
    install(FILES resources/warplens.desktop DESTINATION "${share}/applications")
    install(FILES resources/warplens-mime.xml DESTINATION "${share}/mime/packages" RENAME warplens.xml)
    install(FILES resources/warplens.svg DESTINATION "${share}/icons/hicolor/scalable/apps")
    install(FILES resources/warplens.png DESTINATION "${share}/icons/hicolor/128x128/apps")
endif()

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_NAME warplens)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "inspector for affine warps, grid sampling and slicing")
set(CPACK_PACKAGE_DESCRIPTION [[
Warplens shows why the pixels of an affine warp, a grid_sample or a SAHI-style
slice do not match. It has a window, a command line, and the kernels as a C and
C++ library. It uses an NVIDIA GPU if there is a driver, and else the CPU.]])
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_COMPRESSION_TYPE xz)
set(CPACK_DEBIAN_PACKAGE_MAINTAINER "Warplens" CACHE STRING "Name <address>")
set(CPACK_DEBIAN_PACKAGE_SECTION graphics)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS_POLICY ">=")
# What is opened at run time, and so does not show among the linked libraries.
set(CPACK_DEBIAN_PACKAGE_DEPENDS "qt6-qpa-plugins, qt6-wayland, fonts-dejavu-core")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "g++, hicolor-icon-theme, shared-mime-info")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "libopencv-imgproc-dev, python3-distributed")
include(CPack)
