# Gives wick::wick. Each component is a file wick-NAME.cmake beside this one.
include(${CMAKE_CURRENT_LIST_DIR}/wick-targets.cmake)

foreach(wick_component ${wick_FIND_COMPONENTS})
    include(${CMAKE_CURRENT_LIST_DIR}/wick-${wick_component}.cmake OPTIONAL RESULT_VARIABLE wick_${wick_component}_FOUND)
    if(NOT wick_${wick_component}_FOUND AND wick_FIND_REQUIRED_${wick_component})
        set(wick_FOUND FALSE)
        set(wick_NOT_FOUND_MESSAGE "This installation of wick has no component ${wick_component}.")
    endif()
endforeach()
