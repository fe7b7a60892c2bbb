/* Every format that is read, in the order in which they are tried: those with a magic number
 * first, and those that almost anything could be last. Included with FORMAT defined. */
FORMAT(perf_data)
FORMAT(gperftools_cpu)
FORMAT(gmon)
FORMAT(callgrind)
FORMAT(pprof_proto)
