package store;

import org.springframework.beans.factory.annotation.Value;
import org.springframework.boot.autoconfigure.condition.ConditionalOnProperty;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.client.RestClient;

/** Calls a second service. */
@RestController
@ConditionalOnProperty("store.supplier")
class Supplies {
  private final RestClient supplier;

  Supplies(RestClient.Builder clients, @Value("${store.supplier}") String address) {
    supplier = clients.baseUrl(address).build();
  }

  @GetMapping({"/supplies", "/export/supplies"})
  String supplies() {
    return supplier.get().uri("/count").retrieve().body(String.class);
  }
}
