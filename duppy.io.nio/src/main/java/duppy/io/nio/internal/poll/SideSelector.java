package duppy.io.nio.internal.poll;

import java.io.IOException;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.util.Iterator;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * A second selector, which holds once more the channels that have a wanted watcher. The system
 * reports ready channels in order of arrival, so on the main selector they would come after all the
 * others. Only the polling thread selects.
 */
final class SideSelector {
  /** Going through every channel at once would hold up the worker. */
  private static final int CHANNELS_PER_SELECT = 128;

  final Selector selector;
  final Predicate<Runnable> wanted;
  private @Nullable Iterator<Watchers> unexamined;

  /** Whether a key has changed or was cancelled, which takes a select to carry out. */
  private volatile boolean changed;

  SideSelector(Selector selector, Predicate<Runnable> wanted) {
    this.selector = selector;
    this.wanted = wanted;
  }

  /** Call this once new watchers can see this selector, so that none is missed. */
  void examine(Iterable<Watchers> channels) {
    unexamined = channels.iterator();
  }

  void noteChange() {
    changed = true;
  }

  boolean hasChanged() {
    return changed;
  }

  void select(Consumer<SelectionKey> onSelected) throws IOException {
    for (int i = 0; i < CHANNELS_PER_SELECT && unexamined != null; i++) {
      if (unexamined.hasNext()) {
        unexamined.next().joinIfWanted(this);
      } else {
        unexamined = null;
      }
    }
    if (changed) {
      changed = false;
    }
    selector.selectNow(onSelected);
  }
}
