package duppy.web.demo;

import java.io.IOException;
import java.net.http.HttpResponse;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** What the tiers of a shop have done since a run began. One thread refreshes; any may read. */
final class Tiers {
  private static final String PATH = "/actuator/duppy";

  /** A limit that the tier does not have is null. */
  record Tier(
      String name,
      @Nullable Double maxWaitMillis,
      @Nullable Long maxPending,
      long waiting,
      @Nullable Double meanWaitMillis,
      long admitted,
      long refused) {}

  private final ShopClient shop;
  private final JsonNode atStart;
  private volatile JsonNode latest;
  private CompletableFuture<?> refreshing = CompletableFuture.completedFuture(null);

  private Tiers(ShopClient shop, JsonNode atStart) {
    this.shop = shop;
    this.atStart = atStart;
    latest = atStart;
  }

  static Tiers startingNow(ShopClient shop) throws IOException, InterruptedException {
    return new Tiers(shop, await(read(shop)));
  }

  /** Does not block, and sends nothing while the last request is under way. */
  void refreshSoon() {
    if (refreshing.isDone()) {
      refreshing = read(shop).thenAccept(tiers -> latest = tiers);
    }
  }

  void refresh() throws IOException, InterruptedException {
    await(refreshing);
    latest = await(read(shop));
  }

  private static CompletableFuture<JsonNode> read(ShopClient shop) {
    return shop.read(PATH)
        .thenApply(HttpResponse::body)
        .thenApply(body -> JsonMapper.shared().readTree(body).required("tiers"));
  }

  private static <T> T await(CompletableFuture<T> answer) throws IOException, InterruptedException {
    try {
      return answer.get();
    } catch (ExecutionException failure) {
      throw new IOException("The shop did not give its tiers at " + PATH + ".", failure);
    }
  }

  List<Tier> latest() {
    List<Tier> tiers = new ArrayList<>();
    return tiers;
  }
}
