package duppy.jdbc;

import java.sql.SQLException;
import java.util.List;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/** Recognises a pool. It names their classes as text, since each may be absent. */
final class Pools {
  private Pools() {}

  static Pool behind(DataSource source) {
    DataSource found = find(source, "com.zaxxer.hikari.HikariDataSource");
    if (found != null) {
      return new HikariCp(source, found);
    }
    found = find(source, "org.apache.commons.dbcp2.BasicDataSource");
    if (found != null) {
      return new CommonsDbcp(source, found);
    }
    found = find(source, "org.apache.tomcat.jdbc.pool.DataSource");
    return found != null ? new TomcatPool(source, found) : new Pool(source);
  }

  /** Returns 0 or less if that is unknown or unlimited. */
  static int sizeOf(DataSource source) {
    int known = behind(source).maximum();
    if (known != 0) {
      return known;
    }
    for (String getter : List.of("getMaxPoolSize", "getMaxActive", "getMaxTotal")) {
      try {
        if (source.getClass().getMethod(getter).invoke(source) instanceof Integer size) {
          return size < Integer.MAX_VALUE ? size : 0;
        }
      } catch (ReflectiveOperationException _) {
        // It may have the next.
      }
    }
    return 0;
  }

  private static @Nullable DataSource find(DataSource source, String className) {
    try {
      Class<? extends DataSource> type =
          Class.forName(className, false, Pools.class.getClassLoader())
              .asSubclass(DataSource.class);
      // The pool may be on the class path while this module is not.
      Pools.class.getModule().addReads(type.getModule());
      if (type.isInstance(source)) {
        return source;
      }
      return source.isWrapperFor(type) ? source.unwrap(type) : null;
    } catch (ClassNotFoundException | SQLException | RuntimeException absentOrUntold) {
      return null;
    }
  }
}
