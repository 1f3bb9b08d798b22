package duppy.web.demo;

import java.io.IOException;
import java.time.Duration;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** The same flood on each side, one after the other. */
final class Comparison {
  private static final Duration QUIET = Duration.ofSeconds(2);
  private static final Duration LENGTH = Duration.ofSeconds(10);

  enum Phase {
    STARTING,
    WARMING_UP,
    WITH_DUPPY,
    WITHOUT_DUPPY,
    STOPPING,
    STOPPED,
    DONE,
    FAILED
  }

  /** All that the page shows, so a reload loses nothing. */
  record Progress(
      Flood flood,
      Phase phase,
      boolean isOver,
      @Nullable String problem,
      long quietSeconds,
      long floodSeconds,
      Map<Side, Recording.Figures> runs,
      List<Tiers.Tier> tiers) {}

  private final Shops shops;
  private final Flood flood;
  private final Map<Side, Recording.Figures> runs = new ConcurrentHashMap<>();
  private volatile @Nullable Tiers tiers;
  private volatile @Nullable String problem;
  private volatile Phase phase = Phase.STARTING;
  private volatile boolean isStopped;

  Comparison(Shops shops, Flood flood) {
    this.shops = shops;
    this.flood = flood;
  }

  /** Blocks until it is over. An interrupt ends it without waiting for the backlog. */
  void perform() {
    Map<Side, ShopClient> clients = new EnumMap<>(Side.class);
    Phase last = Phase.FAILED;
    try {
      for (Side side : Side.values()) {
        clients.put(side, new ShopClient(shops.portOf(side)));
      }
      phase = Phase.WARMING_UP;
      WarmUp.perform(clients, flood, () -> isStopped);
      for (var client : clients.entrySet()) {
        if (!isStopped) {
          run(client.getKey(), client.getValue());
        }
      }
      last = isStopped ? Phase.STOPPED : Phase.DONE;
    } catch (InterruptedException _) {
      last = Phase.STOPPED;
    } catch (IOException failure) {
      problem = failure.getMessage();
    } catch (RuntimeException failure) {
      LoggerFactory.getLogger(Comparison.class).error("The flood failed.", failure);
      problem = "The shop's log has the cause.";
    } finally {
      clients.values().forEach(ShopClient::close);
      phase = last;
    }
  }

  private void run(Side side, ShopClient shop) throws IOException, InterruptedException {
    phase = side == Side.WITH_DUPPY ? Phase.WITH_DUPPY : Phase.WITHOUT_DUPPY;
    Tiers watched = side == Side.WITH_DUPPY ? Tiers.startingNow(shop) : null;
    if (watched != null) {
      tiers = watched;
    }
    try {
      new Run(shop, flood, QUIET, LENGTH)
          .perform(
              () -> isStopped,
              figures -> {
                runs.put(side, figures);
                if (watched != null) {
                  watched.refreshSoon();
                }
              });
    } catch (IOException failure) {
      throw new IOException("The shop " + side.label + " stopped answering.", failure);
    }
    if (watched != null) {
      watched.refresh();
    }
  }

  /** Sends no more reports. It is over once those that were sent have their answers. */
  void stop() {
    isStopped = true;
  }

  Progress progress() {
    // The phase is read first and written last, so one that is over comes with the last figures.
    Phase now = phase;
    boolean isOver = now == Phase.STOPPED || now == Phase.DONE || now == Phase.FAILED;
    Tiers watched = tiers;
    return new Progress(
        flood,
        isStopped && !isOver ? Phase.STOPPING : now,
        isOver,
        problem,
        QUIET.toSeconds(),
        LENGTH.toSeconds(),
        Map.copyOf(runs),
        watched == null ? List.of() : watched.latest());
  }
}
