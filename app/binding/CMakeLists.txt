add_folder(warplens_binding app/binding
    SOURCES arguments.cpp buffers.cpp choice.cpp name.cpp proposals.cpp propose_geometry.cpp
            propose_pictures.cpp propose_sizes.cpp propose_values.cpp slots.cpp task.cpp vocabulary.cpp
    USES warplens_code warplens_explain)
