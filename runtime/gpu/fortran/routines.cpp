// The OpenMP routines as a Fortran program names them when it declares them itself: with an
// underscore, and arguments by reference. The module omp_lib binds to the C names instead.

#define FERRY_QUERY(Result, Name)                                                                  \
  Result Name();                                                                                   \
  [[gnu::always_inline]] Result Name##_() { return Name(); }

#define FERRY_ROUTINE(Result, Name)                                                                \
  Result Name(int);                                                                                \
  [[gnu::always_inline]] Result Name##_(const int &Argument) { return Name(Argument); }

extern "C" {

FERRY_QUERY(int, omp_get_active_level)
FERRY_QUERY(int, omp_get_cancellation)
FERRY_QUERY(int, omp_get_device_num)
FERRY_QUERY(int, omp_get_dynamic)
FERRY_QUERY(int, omp_get_initial_device)
FERRY_QUERY(int, omp_get_level)
FERRY_QUERY(int, omp_get_max_active_levels)
FERRY_QUERY(int, omp_get_max_threads)
FERRY_QUERY(int, omp_get_nested)
FERRY_QUERY(int, omp_get_num_devices)
FERRY_QUERY(int, omp_get_num_procs)
FERRY_QUERY(int, omp_get_num_teams)
FERRY_QUERY(int, omp_get_num_threads)
FERRY_QUERY(int, omp_get_team_num)
FERRY_QUERY(int, omp_get_thread_limit)
FERRY_QUERY(int, omp_get_thread_num)
FERRY_QUERY(double, omp_get_wtick)
FERRY_QUERY(double, omp_get_wtime)
FERRY_QUERY(int, omp_in_parallel)
FERRY_QUERY(int, omp_is_initial_device)

FERRY_ROUTINE(int, omp_get_ancestor_thread_num)
FERRY_ROUTINE(int, omp_get_team_size)
FERRY_ROUTINE(void, omp_set_num_threads)

} // extern "C"
