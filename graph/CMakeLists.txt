plait_folder(.)
if(PLAIT_TESTS)
  plait_folder(oracle USES graph LINKS Boost::headers)
endif()
