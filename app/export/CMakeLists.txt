add_library(warplens_export STATIC export.cpp tiles.cpp)
target_link_libraries(warplens_export PUBLIC warplens_engine)
