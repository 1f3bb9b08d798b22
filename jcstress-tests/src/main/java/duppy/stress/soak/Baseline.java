package duppy.stress.soak;

import java.lang.management.ManagementFactory;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/** The heap, the threads and the descriptors that the process had before the soak. */
final class Baseline {
  static final long MIB = 1 << 20;

  private final long heapBytes = heapBytes();
  private final Set<Thread> threads = threads();
  private final Set<String> descriptors = Descriptors.open();

  /** Returns how far the heap has moved, and throws if that is more than {@code slackBytes}. */
  long requireHeap(long slackBytes) {
    long grown = heapBytes() - heapBytes;
    if (grown > slackBytes) {
      throw new AssertionError("The heap has grown by %,d bytes.".formatted(grown));
    }
    return grown;
  }

  /** Throws unless all three are back, and describes the heap. */
  String requireAll(long heapSlackBytes) {
    // Listed before the collection, whose cleaners would close what was forgotten.
    List<String> leaked =
        Descriptors.open().stream().filter(each -> !descriptors.contains(each)).toList();
    if (!leaked.isEmpty()) {
      throw new AssertionError("Descriptors left open: " + leaked + ".");
    }
    List<Thread> extra = threads().stream().filter(thread -> !threads.contains(thread)).toList();
    if (!extra.isEmpty()) {
      throw new AssertionError("Threads left running: " + extra + ".");
    }
    return "heap %+,d KiB".formatted(requireHeap(heapSlackBytes) / 1024);
  }

  long freeDescriptors() {
    return Descriptors.limit() - descriptors.size();
  }

  private static long heapBytes() {
    // Twice: what a cleaner, or a thread that has just ended, lets go of outlives the first.
    System.gc();
    System.gc();
    return ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed();
  }

  private static Set<Thread> threads() {
    return Thread.getAllStackTraces().keySet().stream()
        .filter(thread -> !belongsToJdk(thread))
        .collect(Collectors.toSet());
  }

  /** The carriers of virtual threads, and their like, come and go as the JDK sees fit. */
  private static boolean belongsToJdk(Thread thread) {
    Class<?> type = thread.getClass();
    return type != Thread.class && type.getModule().equals(Thread.class.getModule());
  }
}
