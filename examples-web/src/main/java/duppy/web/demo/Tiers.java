package duppy.web.demo;

import java.io.IOException;
import java.net.http.HttpResponse;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.function.ToDoubleFunction;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** What the tiers of a shop have done since a run began. One thread refreshes; any may read. */
final class Tiers {
  private static final String PATH = "/actuator/duppy";

  /**
   * A limit that the tier does not have is null.
   *
   * @param waiting how many wait now, at the gate or for a connection
   * @param meanWaitMillis at the gate, of those that were let in
   */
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
    latest.forEachEntry((name, now) -> tiers.add(since(atStart.required(name), now, name)));
    return tiers;
  }

  private static Tier since(JsonNode before, JsonNode now, String name) {
    ToDoubleFunction<String> growth =
        figure -> now.requiredAt(figure).asDouble() - before.requiredAt(figure).asDouble();
    long admitted = (long) growth.applyAsDouble("/admitted");
    JsonNode maxWait = now.at("/limits/maxWaitMillis");
    JsonNode maxPending = now.at("/limits/maxPending");
    return new Tier(
        name,
        maxWait.isNumber() ? maxWait.asDouble() : null,
        maxPending.isNumber() ? maxPending.asLong() : null,
        now.requiredAt("/waits/atGate").asLong() + now.requiredAt("/waits/forPermits").asLong(),
        admitted == 0 ? null : growth.applyAsDouble("/waits/totalMillis") / admitted,
        admitted,
        refusals(now) - refusals(before));
  }

  private static long refusals(JsonNode tier) {
    return tier.required("refusals").valueStream().mapToLong(JsonNode::asLong).sum();
  }
}
