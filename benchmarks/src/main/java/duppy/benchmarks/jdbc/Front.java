package duppy.benchmarks.jdbc;

/** What stands between the application and its pool. */
public enum Front {
  BARE,
  RANKED,
  RESERVING
}
