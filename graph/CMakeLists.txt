add_library(plait_graph STATIC cpu_assembler.cpp)
target_link_libraries(plait_graph PUBLIC plait_types)

add_library(plait_graph_model STATIC model/model_alignment.cpp model/model_assembler.cpp model/model_branches.cpp
                                     model/model_graph.cpp)
target_link_libraries(plait_graph_model PUBLIC plait_types Boost::headers)
