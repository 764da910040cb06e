add_library(warplens_export STATIC export.cpp result_image.cpp tile_manifest.cpp tiles.cpp)
target_link_libraries(warplens_export PUBLIC warplens_engine)
