mixtune_test(ga_test SOURCES additive_test.cpp dataflow_test.cpp formats_test.cpp gpu_test.cpp models_test.cpp
                             search_test.cpp trim_test.cpp widening_test.cpp
             LIBRARIES mixtune_ga)
set_target_properties(ga_test PROPERTIES UNITY_BUILD ON)
