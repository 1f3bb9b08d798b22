package duppy.web.shop;

import duppy.spring.Tier;
import java.time.Duration;
import java.util.concurrent.ThreadLocalRandom;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.stereotype.Controller;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.ui.Model;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.ResponseBody;

/** The bulk routes. Each does a fixed amount of work, on a range of products. */
@Tier("bulk")
@Controller
class ReportController {
  private static final int FEW_PRODUCTS = 20;
  private static final int FORECAST_PRODUCTS = 200;
  private static final int REPORT_TRIALS = 5_000;
  private static final int FORECAST_TRIALS = 84_000;
  private static final Duration WAREHOUSE_REPLY = Duration.ofMillis(100);
  private static final Logger LOG = LoggerFactory.getLogger(ReportController.class);

  record Report(long from, long to, String dearest, long unitsSold, Forecast forecast) {}

  record Stocktake(long from, long to, String dearest, long unitsSold) {}

  private record Range(long from, long to) {}

  private final Products products;
  private final Sales sales;

  ReportController(Products products, Sales sales) {
    this.products = products;
    this.sales = sales;
  }

  /** A little of everything: three queries and a short computation. */
  @GetMapping("/report")
  @ResponseBody
  Report report() {
    Range range = pick("Report", FEW_PRODUCTS);
    return new Report(
        range.from,
        range.to,
        dearestIn(range),
        sales.unitsSold(range.from, range.to),
        Forecast.from(sales.takings(range.from, range.to), REPORT_TRIALS));
  }

  /** A large rendered page. */
  @GetMapping("/report/catalogue")
  String catalogue(Model page) {
    Range range = pick("Catalogue", Seed.PRODUCTS);
    page.addAttribute("products", products.findByIdBetweenOrderById(range.from, range.to));
    return "catalogue";
  }

  /** A long computation. */
  @GetMapping("/report/forecast")
  @ResponseBody
  Forecast forecast() {
    Range range = pick("Forecast", FORECAST_PRODUCTS);
    return Forecast.from(sales.takings(range.from, range.to), FORECAST_TRIALS);
  }

  /** A slow transaction. The sleep stands for a call to the warehouse. */
  @GetMapping("/report/stocktake")
  @ResponseBody
  @Transactional(readOnly = true)
  Stocktake stocktake() throws InterruptedException {
    Range range = pick("Stocktake", FEW_PRODUCTS);
    String dearest = dearestIn(range);
    Thread.sleep(WAREHOUSE_REPLY);
    return new Stocktake(range.from, range.to, dearest, sales.unitsSold(range.from, range.to));
  }

  private String dearestIn(Range range) {
    return products.findFirstByIdBetweenOrderByCentsDesc(range.from, range.to).getName();
  }

  private static Range pick(String report, int count) {
    long from = ThreadLocalRandom.current().nextLong(1, Seed.PRODUCTS - count + 2);
    Range range = new Range(from, from + count - 1);
    LOG.info("{} of products {} to {}", report, range.from, range.to);
    return range;
  }
}
