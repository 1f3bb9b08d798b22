package duppy.stress.soak;

import com.sun.management.UnixOperatingSystemMXBean;
import java.io.File;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.LongStream;

/** The descriptors of this process. */
final class Descriptors {
  private static final File LINKS = new File("/proc/self/fd");

  private Descriptors() {}

  /** Describes each open one: on Linux by its number and target, and elsewhere by a count. */
  static Set<String> open() {
    File[] links = LINKS.listFiles();
    if (links == null) {
      return LongStream.rangeClosed(1, system().getOpenFileDescriptorCount())
          .mapToObj(count -> "#" + count)
          .collect(Collectors.toSet());
    }
    Set<String> open = new TreeSet<>();
    for (File link : links) {
      try {
        String target = Files.readSymbolicLink(link.toPath()).toString();
        if (!isReadByTheJvm(target)) {
          open.add(link.getName() + " -> " + target);
        }
      } catch (IOException closedMeanwhile) {
        // The listing's own descriptor is one.
      }
    }
    return open;
  }

  static long limit() {
    return system().getMaxFileDescriptorCount();
  }

  /** The compiler and the collector read the container's limits at any moment. */
  private static boolean isReadByTheJvm(String target) {
    return target.startsWith("/sys/") || target.startsWith("/proc/");
  }

  private static UnixOperatingSystemMXBean system() {
    return ManagementFactory.getPlatformMXBean(UnixOperatingSystemMXBean.class);
  }
}
