package duppy.benchmarks.web;

/** What the shop keeps its tables in. */
public enum Database {
  POSTGRESQL("PostgreSQL"),
  H2("H2");

  private final String label;

  Database(String label) {
    this.label = label;
  }

  @Override
  public String toString() {
    return label;
  }
}
