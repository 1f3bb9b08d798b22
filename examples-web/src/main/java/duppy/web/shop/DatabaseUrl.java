package duppy.web.shop;

import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.Locale;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A JDBC URL for one of the shop's two drivers. It may hold a password, so it is never printed. */
record DatabaseUrl(String text, String product) {
  private static final Pattern FORM = Pattern.compile("(?i)jdbc:(h2|postgresql):(.+)");
  private static final int LOGIN_SECONDS = 5;

  static DatabaseUrl embedded() {
    return parse("jdbc:h2:mem:" + UUID.randomUUID());
  }

  static DatabaseUrl parse(String typed) {
    Matcher url = FORM.matcher(typed.strip());
    if (!url.matches()) {
      throw new IllegalArgumentException(
          "--db must look like jdbc:postgresql://HOST:PORT/NAME?user=USER or jdbc:h2:FILE");
    }
    String rest = url.group(2);
    if (url.group(1).equalsIgnoreCase("postgresql")) {
      return new DatabaseUrl("jdbc:postgresql:" + rest, "PostgreSQL");
    }
    // H2's own shutdown hook would close the database under the last requests.
    boolean isSet = rest.toUpperCase(Locale.ROOT).contains("DB_CLOSE_ON_EXIT");
    return new DatabaseUrl("jdbc:h2:" + rest + (isSet ? "" : ";DB_CLOSE_ON_EXIT=FALSE"), "H2");
  }

  Connection connect() throws SQLException {
    DriverManager.setLoginTimeout(LOGIN_SECONDS);
    return DriverManager.getConnection(text);
  }

  /** Drivers quote the URL when they cannot read it. */
  String hideIn(String message) {
    return message.replace(text, "jdbc:...");
  }

  @Override
  public String toString() {
    return product;
  }
}
