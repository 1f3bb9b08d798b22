package duppy.web.shop;

import java.util.List;
import org.springframework.data.jpa.repository.Query;
import org.springframework.data.repository.Repository;
import org.springframework.transaction.annotation.Transactional;

/** The queries of sales, each for a range of products. */
@Transactional(readOnly = true)
interface Sales extends Repository<Sale, Sale.Key> {
  @Query("SELECT SUM(s.quantity) FROM Sale s WHERE s.product BETWEEN :from AND :to")
  long unitsSold(long from, long to);

  /** Returns what each sale brought in, in cents. */
  @Query(
      """
      SELECT s.quantity * p.cents FROM Product p JOIN Sale s ON s.product = p.id
      WHERE p.id BETWEEN :from AND :to AND s.product BETWEEN :from AND :to
      """)
  List<Long> takings(long from, long to);
}
