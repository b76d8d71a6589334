add_subdirectory(sim)
add_subdirectory(unit)

configure_file(lit.site.cfg.py.in lit.site.cfg.py @ONLY)
configure_file(unit.site.cfg.py.in unit/lit.site.cfg.py @ONLY)
