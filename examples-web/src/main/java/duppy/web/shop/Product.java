package duppy.web.shop;

import jakarta.persistence.Entity;
import jakarta.persistence.Id;
import jakarta.persistence.Table;

/** Something that the shop sells. It is public for the catalogue's template. */
@Entity
@Table(name = "shop_product")
public class Product {
  @Id private long id;
  private String name = "";
  private long cents;

  protected Product() {}

  public long getId() {
    return id;
  }

  public String getName() {
    return name;
  }

  public long getCents() {
    return cents;
  }
}
