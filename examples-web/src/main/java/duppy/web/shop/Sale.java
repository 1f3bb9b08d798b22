package duppy.web.shop;

import jakarta.persistence.Entity;
import jakarta.persistence.Id;
import jakarta.persistence.IdClass;
import jakarta.persistence.Table;

/** How much of one product was sold in one week. */
@Entity
@Table(name = "shop_sale")
@IdClass(Sale.Key.class)
class Sale {
  record Key(long product, int week) {}

  @Id long product;
  @Id int week;
  int quantity;
}
