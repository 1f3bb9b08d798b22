package duppy.web.shop;

import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.http.HttpStatus;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.server.ResponseStatusException;

/** The urgent route: a customer is waiting. */
@RestController
class PriceController {
  private static final Logger LOG = LoggerFactory.getLogger(PriceController.class);

  record Price(long id, String name, long cents) {}

  private final Products products;

  PriceController(Products products) {
    this.products = products;
  }

  @GetMapping("/price/{id}")
  Price price(@PathVariable long id) {
    LOG.info("Price of product {}", id);
    return products
        .findById(id)
        .map(product -> new Price(id, product.getName(), product.getCents()))
        .orElseThrow(() ->
            new ResponseStatusException(HttpStatus.NOT_FOUND, "No product has id " + id + "."));
  }
}
