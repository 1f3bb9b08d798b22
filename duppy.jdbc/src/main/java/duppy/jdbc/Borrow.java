package duppy.jdbc;

import java.sql.Connection;
import java.sql.SQLException;

/** The application's call, as it would have been made on the pool. */
interface Borrow {
  Connection call() throws SQLException;
}
