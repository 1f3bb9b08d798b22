package duppy.stress.rig;

import duppy.pool.domains.Domains;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Supplier;

/** Started rigs of one kind, used again and again: building one costs as much as many samples. */
public final class Rigs {
  public static final Rigs ONE_WORKER = new Rigs(() -> Rig.of(Domains.of(1)));
  public static final Rigs TWO_WORKERS = new Rigs(() -> Rig.of(Domains.of(2)));

  private final Queue<Rig> idle = new ConcurrentLinkedQueue<>();
  private final Supplier<Rig> factory;

  public Rigs(Supplier<Rig> factory) {
    this.factory = factory;
  }

  public Rig borrow() {
    Rig rig = idle.poll();
    if (rig == null) {
      rig = factory.get();
      rig.scheduler.start();
    }
    return rig;
  }

  /** Drains the rig and takes it back. Another sample may use it at once, so read it first. */
  public void finish(Rig rig) {
    rig.drain();
    idle.add(rig);
  }
}
