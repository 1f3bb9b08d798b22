import org.jspecify.annotations.NullMarked;

/** Lends a JDBC pool's connections by rank. */
@NullMarked
module duppy.jdbc {
  requires transitive duppy.api;
  requires transitive java.sql;
  requires static com.zaxxer.hikari;
  requires static org.apache.commons.dbcp2;

  exports duppy.jdbc;
}
