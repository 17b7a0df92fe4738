plait_folder(.)
plait_folder(oracle USES graph LINKS Boost::headers)
