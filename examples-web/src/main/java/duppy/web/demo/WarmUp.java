package duppy.web.demo;

import java.io.IOException;
import java.time.Duration;
import java.util.EnumMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.function.BooleanSupplier;

/** Gives both shops the same requests at the same time, so that neither is better compiled. */
final class WarmUp {
  private static final Duration LENGTH = Duration.ofSeconds(6);
  private static final int PRICES_PER_ROUND = 20;

  private WarmUp() {}

  static void perform(Map<Side, ShopClient> shops, Flood flood, BooleanSupplier isStopped)
      throws IOException, InterruptedException {
    long endNanos = System.nanoTime() + LENGTH.toNanos();
    for (int round = 0; System.nanoTime() - endNanos < 0 && !isStopped.getAsBoolean(); round++) {
      askEach(shops, flood.path(round));
      for (int price = 0; price < PRICES_PER_ROUND; price++) {
        askEach(shops, ShopClient.pricePath(round * PRICES_PER_ROUND + price));
      }
    }
  }

  private static void askEach(Map<Side, ShopClient> shops, String path)
      throws IOException, InterruptedException {
    Map<Side, CompletableFuture<ShopClient.Answer>> answers = new EnumMap<>(Side.class);
    shops.forEach((side, shop) -> answers.put(side, shop.ask(path)));
    for (var answer : answers.entrySet()) {
      String shop = "The shop " + answer.getKey().label;
      try {
        int status = answer.getValue().get().status();
        if (status != 200) {
          throw new IOException(shop + " answered " + path + " with status " + status + ".");
        }
      } catch (ExecutionException failure) {
        throw new IOException(shop + " did not answer " + path + ".", failure);
      }
    }
  }
}
