package duppy.web.shop;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Random;

/** The shop's tables, and what is in them at first. */
final class Seed {
  static final int PRODUCTS = 2_000;

  private static final int SALES_PER_PRODUCT = 5;

  private Seed() {}

  /** Creates and fills the tables, unless an earlier run has. */
  static void plant(Connection connection) throws SQLException {
    connection.setAutoCommit(false);
    try (Statement sql = connection.createStatement()) {
      sql.execute(
          "CREATE TABLE IF NOT EXISTS shop_product"
              + " (id BIGINT PRIMARY KEY, name VARCHAR(40) NOT NULL, cents BIGINT NOT NULL)");
      sql.execute(
          "CREATE TABLE IF NOT EXISTS shop_sale"
              + " (product BIGINT, week INT, quantity INT NOT NULL, PRIMARY KEY (product, week))");
      try (ResultSet any = sql.executeQuery("SELECT id FROM shop_product LIMIT 1")) {
        if (!any.next()) {
          fill(connection);
          sql.execute("ANALYZE" + (isPostgres(connection) ? " shop_product, shop_sale" : ""));
        }
      }
    }
    connection.commit();
  }

  private static boolean isPostgres(Connection connection) throws SQLException {
    return connection.getMetaData().getDatabaseProductName().equals("PostgreSQL");
  }

  private static void fill(Connection connection) throws SQLException {
    Random random = new Random(1);
    try (PreparedStatement product =
            connection.prepareStatement("INSERT INTO shop_product VALUES (?, ?, ?)");
        PreparedStatement sale =
            connection.prepareStatement("INSERT INTO shop_sale VALUES (?, ?, ?)")) {
      for (int id = 1; id <= PRODUCTS; id++) {
        product.setLong(1, id);
        product.setString(2, "Product " + id);
        product.setLong(3, random.nextInt(100, 10_000));
        product.addBatch();
        for (int week = 1; week <= SALES_PER_PRODUCT; week++) {
          sale.setLong(1, id);
          sale.setInt(2, week);
          sale.setInt(3, random.nextInt(1, 20));
          sale.addBatch();
        }
      }
      product.executeBatch();
      sale.executeBatch();
    }
  }
}
