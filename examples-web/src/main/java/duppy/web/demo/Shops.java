package duppy.web.demo;

import duppy.web.rig.ShopProcess;
import java.io.IOException;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.IntSupplier;

/**
 * Finds the shop for each side. A twin starts when it is first needed, and stays for later floods,
 * so that it grows as warm as this shop.
 */
class Shops implements AutoCloseable {
  private final IntSupplier ownPort;
  private final boolean floodsItself;
  private final Map<Side, ShopProcess> twins = new ConcurrentHashMap<>();
  private volatile boolean isClosed;

  /**
   * @param floodsItself whether this shop can be the side with Duppy, since it differs from a twin
   *     in nothing but its threads
   */
  Shops(IntSupplier ownPort, boolean floodsItself) {
    this.ownPort = ownPort;
    this.floodsItself = floodsItself;
  }

  boolean floodsItself() {
    return floodsItself;
  }

  /** One thread calls this at a time. It blocks while a twin starts. */
  int portOf(Side side) throws IOException {
    if (side == Side.WITH_DUPPY && floodsItself) {
      return ownPort.getAsInt();
    }
    ShopProcess twin = twins.get(side);
    if (twin == null || !twin.process().isAlive()) {
      twin = Twin.start(side);
      twins.put(side, twin);
      // Pairs with close(), which sets the flag before it looks: one of the two ends this twin.
      if (isClosed) {
        twin.close();
      }
    }
    return twin.port();
  }

  @Override
  public void close() {
    isClosed = true;
    twins.values().forEach(ShopProcess::close);
  }
}
