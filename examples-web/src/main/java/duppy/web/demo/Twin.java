package duppy.web.demo;

import duppy.web.rig.ShopProcess;
import java.io.IOException;
import java.io.OutputStream;
import java.util.List;

/** A copy of the shop in a JVM of its own, on a database in its own memory. */
final class Twin {
  /** The system property that tells a shop that it is a twin. */
  static final String PROPERTY = "shop.twin";

  private Twin() {}

  /** Returns once it is serving. */
  static ShopProcess start(Side side) throws IOException {
    return ShopProcess.start(
        List.of("-D" + PROPERTY + "=true"), List.of("--threads", side.threads), _ -> {});
  }

  /**
   * Called in the twin. Its input is a pipe from the shop that started it, and the kernel closes
   * that however the shop ends, even when it is killed.
   */
  static void endWithParent() {
    Thread.ofPlatform()
        .name("twin-input")
        .daemon()
        .start(() -> {
          try {
            System.in.transferTo(OutputStream.nullOutputStream());
          } catch (IOException _) {
            // A broken pipe says the same as a closed one.
          }
          Runtime.getRuntime().halt(0);
        });
  }
}
