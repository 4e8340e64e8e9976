test_helpers += shared_module('stand_in_builder', 'builder.c', stand_in_icd_sources,
  name_prefix: '', dependencies: dl, link_args: stand_in_link_args)
