package duppy.api.internal.poll;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

/** Compares a backlog with a plain queue. */
class BacklogModelTest {
  private static final class Noted extends Watcher {
    private final List<Watcher> released;

    Noted(List<Watcher> released) {
      this.released = released;
    }

    @Override
    public void run() {
      release();
    }

    @Override
    protected int urgency() {
      return IMMEDIATE;
    }

    @Override
    protected void release() {
      released.add(this);
    }
  }

  @Property(seed = "1")
  void watchersGoOldestFirstAndASliceAtATime(@ForAll long seed) {
    Random random = new Random(seed);
    Backlog backlog = new Backlog();
    List<Watcher> released = new ArrayList<>();
    List<Watcher> idle = new ArrayList<>();
    List<Watcher> model = new ArrayList<>();
    for (int step = 0; step < 300; step++) {
      int due = Backlog.SLICE;
      if (random.nextInt(4) == 0) {
        due = model.isEmpty() ? Backlog.SLICE : 0;
        backlog.beginPoll();
        for (int found = random.nextInt(1 << random.nextInt(8)); found > 0; found--) {
          Watcher watcher = idle.isEmpty() ? new Noted(released) : idle.removeLast();
          model.add(watcher);
          if (!backlog.hold(watcher)) {
            watcher.release();
          }
        }
      } else {
        backlog.releaseSlice();
      }
      List<Watcher> oldest = model.subList(0, Math.min(due, model.size()));
      assertThat(released).isEqualTo(oldest);
      oldest.clear();
      assertThat(backlog.isEmpty()).isEqualTo(model.isEmpty());
      idle.addAll(released);
      released.clear();
    }
  }
}
