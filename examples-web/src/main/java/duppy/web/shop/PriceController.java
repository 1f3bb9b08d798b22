package duppy.web.shop;

import java.sql.SQLException;
import org.springframework.http.HttpStatus;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.server.ResponseStatusException;

/** The urgent route: a customer is waiting. */
@RestController
class PriceController {
  record Price(long id, String name, long cents) {}

  private final Database database;

  PriceController(Database database) {
    this.database = database;
  }

  @GetMapping("/price/{id}")
  Price price(@PathVariable long id) throws SQLException, InterruptedException {
    try (Database.Session session = database.open()) {
      return session
          .query(
              "SELECT name, cents FROM shop_product WHERE id = ?",
              row -> new Price(id, row.getString(1), row.getLong(2)),
              id)
          .stream()
          .findFirst()
          .orElseThrow(() ->
              new ResponseStatusException(HttpStatus.NOT_FOUND, "No product has id " + id + "."));
    }
  }
}
