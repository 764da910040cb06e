# Which cards the kernels are compiled for. Architectures are written as CMake does: "80-real" is
# machine code, "80-virtual" is PTX, which the driver compiles for any later card, and "80" is both.

# The first of each family of desktop and server cards. Its machine code runs on the whole family.
set(WARPLENS_GPU_FAMILIES 75 80 90 100 120)
# A Jetson takes no other card's machine code. Thor is 101 up to CUDA 12.9, and 110 after it.
set(WARPLENS_JETSONS 87 101 110)

# For packages. `known` lists the architectures that the toolkit can compile for.
function(warplens_architectures_for_every_card result known)
    set(architectures "")
    foreach(architecture IN LISTS WARPLENS_GPU_FAMILIES WARPLENS_JETSONS)
        # The oldest PTX serves any card that is left, and no kernel uses more than 9.0 offers.
        if(architecture EQUAL 75 OR architecture EQUAL 90)
            list(APPEND architectures ${architecture})
        elseif(architecture IN_LIST known)
            list(APPEND architectures ${architecture}-real)
        endif()
    endforeach()
    list(SORT architectures COMPARE NATURAL)
    set(${result} "${architectures}" PARENT_SCOPE)
endfunction()

# For a build that stays on this machine: one architecture for each kind of card in `cards`.
function(warplens_architectures_for_cards result known cards)
    set(architectures "")
    foreach(card IN LISTS cards)
        set(nearest "")
        foreach(architecture IN LISTS WARPLENS_GPU_FAMILIES card)
            if(architecture GREATER_EQUAL 75 AND architecture LESS_EQUAL card
               AND architecture IN_LIST known)
                set(nearest ${architecture})
            endif()
        endforeach()
        list(APPEND architectures ${nearest})
    endforeach()
    if(NOT architectures)
        # Its PTX runs on whichever card turns up, as on a cluster's compute node.
        set(architectures 75)
    endif()
    list(REMOVE_DUPLICATES architectures)
    list(SORT architectures COMPARE NATURAL)
    set(${result} "${architectures}" PARENT_SCOPE)
endfunction()

# Turns "all" and "native" into lists, and leaves a list as it is. CMake's own "all" has no Jetson
# on a PC and cards that are too old, and its "native" fails where there is no card.
function(warplens_resolve_architectures result wanted nvcc)
    execute_process(COMMAND "${nvcc}" --list-gpu-code OUTPUT_VARIABLE known)
    string(REGEX MATCHALL "[0-9]+" known "${known}")
    if(wanted MATCHES "^all(-major)?$")
        warplens_architectures_for_every_card(wanted "${known}")
    elseif(wanted STREQUAL "native")
        execute_process(COMMAND nvidia-smi --query-gpu=compute_cap --format=csv,noheader
                        OUTPUT_VARIABLE cards RESULT_VARIABLE failure ERROR_QUIET TIMEOUT 30)
        if(failure)
            set(cards "")
        endif()
        string(REPLACE "." "" cards "${cards}")
        string(REGEX MATCHALL "[0-9]+" cards "${cards}")
        warplens_architectures_for_cards(wanted "${known}" "${cards}")
    endif()
    set(${result} "${wanted}" PARENT_SCOPE)
endfunction()
