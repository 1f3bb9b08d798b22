package store;

import duppy.spring.Tier;
import java.util.concurrent.Callable;
import org.springframework.security.core.context.SecurityContextHolder;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;

@RestController
class StoreController {
  private final Stock stock;

  StoreController(Stock stock) {
    this.stock = stock;
  }

  @GetMapping({"/count", "/export/count"})
  long count() {
    return stock.count();
  }

  @Tier("bulk")
  @GetMapping("/report")
  long report() {
    return stock.countBehindLock();
  }

  @GetMapping("/me")
  Callable<String> me() {
    return () -> SecurityContextHolder.getContext().getAuthentication().getName();
  }
}
