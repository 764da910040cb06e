find_path(PROTOZERO_INCLUDE_DIR protozero/pbf_reader.hpp REQUIRED)
find_package(JPEG REQUIRED)
find_package(PNG REQUIRED)
find_package(TIFF 4.5 REQUIRED)
pkg_check_modules(FORMATS REQUIRED IMPORTED_TARGET
    OpenEXR icu-uc libavif libdeflate libexif libopenjp2 libwebpdemux libwebp libzip)

add_folder(warplens_io app/io SOURCES
    files.cpp georeference.cpp image.cpp meaning.cpp nodata.cpp palette.cpp raw_guess.cpp read.cpp
    samples.cpp scaling.cpp stored_array.cpp stored_values.cpp tile.cpp write.cpp yuv_guess.cpp
    formats/avif.cpp formats/bmp.cpp formats/common.cpp formats/exr.cpp formats/flo.cpp
    formats/geotiff.cpp formats/gml.cpp formats/jpeg.cpp formats/jpeg2000.cpp formats/npy.cpp formats/npz.cpp
    formats/onnx.cpp formats/png.cpp formats/png_rows.cpp
    formats/pnm.cpp formats/raw.cpp formats/safetensors.cpp
    formats/tiff.cpp formats/tiff_write.cpp formats/webp.cpp
    USES warplens_text warplens_pipeline)
target_include_directories(warplens_io SYSTEM PRIVATE "${PROTOZERO_INCLUDE_DIR}")
set_source_files_properties(formats/png_rows.cpp
    PROPERTIES COMPILE_OPTIONS "${WARPLENS_PIXEL_LOOP_FLAGS}")
target_link_libraries(warplens_io
    PRIVATE warplens_opencv JPEG::JPEG PNG::PNG TIFF::TIFF PkgConfig::FORMATS
            nlohmann_json::nlohmann_json)
