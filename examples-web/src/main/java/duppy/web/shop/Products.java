package duppy.web.shop;

import java.util.List;
import java.util.Optional;
import org.springframework.data.repository.Repository;
import org.springframework.transaction.annotation.Transactional;

/** The queries of products. */
@Transactional(readOnly = true)
interface Products extends Repository<Product, Long> {
  Optional<Product> findById(long id);

  List<Product> findByIdBetweenOrderById(long from, long to);

  Product findFirstByIdBetweenOrderByCentsDesc(long from, long to);
}
