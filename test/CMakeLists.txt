add_subdirectory(fuzz)
add_subdirectory(sim)
add_subdirectory(unit)

cmake_path(GET CUDAToolkit_NVCC_EXECUTABLE PARENT_PATH CULOOM_NVCC_DIR)
configure_file(lit.site.cfg.py.in lit.site.cfg.py @ONLY)
configure_file(unit.site.cfg.py.in unit/lit.site.cfg.py @ONLY)
