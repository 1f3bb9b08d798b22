package duppy.web.shop;

import java.sql.SQLException;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;

/** The bulk route: three queries and a forecast, for a run of products that is picked at random. */
@RestController
class ReportController {
  private static final int PRODUCTS = 20;

  record Report(long from, long to, String dearest, long unitsSold, Forecast forecast) {}

  private final Database database;

  ReportController(Database database) {
    this.database = database;
  }

  @GetMapping("/report")
  Report report() throws SQLException, InterruptedException {
    long from = ThreadLocalRandom.current().nextLong(1, Seed.PRODUCTS - PRODUCTS + 2);
    long to = from + PRODUCTS - 1;
    List<String> dearest;
    List<Long> units;
    List<Long> takings;
    try (Database.Session session = database.open()) {
      dearest =
          session.query(
              "SELECT name FROM shop_product WHERE id BETWEEN ? AND ? ORDER BY cents DESC LIMIT 1",
              row -> row.getString(1),
              from,
              to);
      units =
          session.query(
              "SELECT SUM(quantity) FROM shop_sale WHERE product BETWEEN ? AND ?",
              row -> row.getLong(1),
              from,
              to);
      takings =
          session.query(
              "SELECT quantity * cents FROM shop_product JOIN shop_sale ON product = id"
                  + " WHERE id BETWEEN ? AND ? AND product BETWEEN ? AND ?",
              row -> row.getLong(1),
              from,
              to,
              from,
              to);
    }
    return new Report(from, to, dearest.getFirst(), units.getFirst(), Forecast.from(takings));
  }
}
