# The lists of architectures, for what `nvcc --list-gpu-code` gives in three toolkits.
cmake_minimum_required(VERSION 3.25)
include("${CMAKE_CURRENT_LIST_DIR}/../../gpu/cuda_architectures.cmake")

set(cuda_12_0 50 52 53 60 61 62 70 72 75 80 86 87 89 90)
set(cuda_12_8 ${cuda_12_0} 100 101 120)
set(cuda_13_0 75 80 86 87 88 89 90 100 110 103 120 121)

function(expect_package toolkit expected)
    warplens_architectures_for_every_card(found "${${toolkit}}")
    if(NOT found STREQUAL expected)
        message(SEND_ERROR "A package from ${toolkit} has ${found}, and must have ${expected}")
    endif()
endfunction()

function(expect_local toolkit cards expected)
    warplens_architectures_for_cards(found "${${toolkit}}" "${cards}")
    if(NOT found STREQUAL expected)
        message(SEND_ERROR "${toolkit} gives the cards '${cards}' ${found}, and not ${expected}")
    endif()
endfunction()

expect_package(cuda_12_0 "75;80-real;87-real;90")
expect_package(cuda_12_8 "75;80-real;87-real;90;100-real;101-real;120-real")
expect_package(cuda_13_0 "75;80-real;87-real;90;100-real;110-real;120-real")

expect_local(cuda_13_0 "" 75)
expect_local(cuda_13_0 87 87)
expect_local(cuda_13_0 "90;90" 90)
expect_local(cuda_13_0 "120;86" "86;120")
# A card that is too old is passed over, and one that is newer than the toolkit gets PTX.
expect_local(cuda_12_0 61 75)
expect_local(cuda_12_0 "61;89" 89)
expect_local(cuda_12_0 120 90)
expect_local(cuda_12_8 103 100)
