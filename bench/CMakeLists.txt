if(NOT ROWCOL_HAS_CUDA OR NOT TARGET CUDA::cublas OR NOT TARGET CUDA::cusparse)
  return()
endif()

file(GLOB sources CONFIGURE_DEPENDS native/*.cpp)
add_executable(rowcol_bench)
rowcol_add_unit(rowcol_bench native.cpp ${sources})
target_link_libraries(rowcol_bench PRIVATE rowcol::io fmt::fmt CUDA::cudart_static CUDA::cublas CUDA::cusparse)

foreach(program plain_cublas declined_cublas)
  add_executable(${program} ${program}.cpp)
  target_link_libraries(${program} PRIVATE CUDA::cudart_static CUDA::cublas)
endforeach()
