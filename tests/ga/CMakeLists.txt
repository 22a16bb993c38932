mixtune_test(ga_test SOURCES dataflow_test.cpp errors_test.cpp formats_test.cpp gpu_test.cpp models_test.cpp
                             polish_test.cpp search_test.cpp widening_test.cpp
             LIBRARIES mixtune_ga)
set_target_properties(ga_test PROPERTIES UNITY_BUILD ON)
