package duppy.jdbc;

import java.sql.SQLException;
import java.util.concurrent.Callable;

/** What an application can see of a call, as text in which nothing differs from run to run. */
final class Outcome {
  private Outcome() {}

  static String of(Callable<?> call) {
    String result;
    try {
      result = String.valueOf(call.call());
    } catch (Exception failure) {
      result = describe(failure);
    }
    return Thread.interrupted() ? result + ", interrupted" : result;
  }

  /** A message is cut where a pool adds its counts. */
  private static String describe(Exception failure) {
    String message =
        String.valueOf(failure.getMessage())
            .replaceFirst("^\\[.*?] ", "")
            .replaceFirst("(?s)( \\(|=|, none available).*", "")
            .replaceAll("\\d+", "N");
    return "%s(%s), state %s, from %s"
        .formatted(
            failure.getClass().getSimpleName(),
            message,
            failure instanceof SQLException sql ? sql.getSQLState() : null,
            failure.getCause() == null ? null : failure.getCause().getClass().getSimpleName());
  }
}
