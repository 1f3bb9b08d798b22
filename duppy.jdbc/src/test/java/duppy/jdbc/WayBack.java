package duppy.jdbc;

import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;

/** The ways in which an application is done with a connection. */
enum WayBack {
  CLOSE,
  CLOSE_TWICE,
  CLOSE_ON_ANOTHER_THREAD,
  CLOSE_WHEN_INTERRUPTED,
  CLOSE_IN_A_TRANSACTION,
  THROUGH_A_STATEMENT,
  THROUGH_A_RESULT,
  ABORT_AND_CLOSE,
  EVICT,
  EVICT_AND_CLOSE;

  /** Returns what the application sees. */
  String take(Rig rig, Connection connection) {
    return Outcome.of(() -> {
      giveBack(rig, connection);
      return name();
    });
  }

  private void giveBack(Rig rig, Connection connection) throws Exception {
    switch (this) {
      case CLOSE -> connection.close();
      case CLOSE_TWICE -> {
        connection.close();
        connection.close();
      }
      case CLOSE_ON_ANOTHER_THREAD -> rig.start(Rig.BULK, () -> close(connection)).join();
      case CLOSE_WHEN_INTERRUPTED -> {
        Thread.currentThread().interrupt();
        connection.close();
      }
      case CLOSE_IN_A_TRANSACTION -> {
        connection.setAutoCommit(false);
        Rig.query(connection);
        connection.close();
      }
      case THROUGH_A_STATEMENT -> connection.prepareStatement("SELECT 1").getConnection().close();
      case THROUGH_A_RESULT -> {
        Statement sql = connection.createStatement();
        ResultSet rows = sql.executeQuery("SELECT 1");
        rows.getStatement().getConnection().close();
      }
      case ABORT_AND_CLOSE -> {
        connection.abort(Runnable::run);
        connection.close();
      }
      case EVICT -> rig.kind.evict(rig.pool, connection);
      case EVICT_AND_CLOSE -> {
        rig.kind.evict(rig.pool, connection);
        closeEvicted(connection);
      }
    }
  }

  static void closeEvicted(Connection connection) {
    try {
      connection.close();
    } catch (SQLException _) {
      // Whether it fails depends on how far HikariCP has come with closing it in the
      // background.
    }
  }

  private static boolean close(Connection connection) throws SQLException {
    connection.close();
    return true;
  }
}
