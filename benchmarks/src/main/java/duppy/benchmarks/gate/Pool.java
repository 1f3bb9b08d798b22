package duppy.benchmarks.gate;

/** Stands for a pool of connections. */
record Pool(Runnable acquire, Runnable release) {}
