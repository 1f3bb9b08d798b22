package duppy.examples.radio;

import static duppy.examples.radio.TestStation.rest;
import static duppy.examples.radio.TestStation.write;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.management.ThreadMXBean;
import java.io.IOException;
import java.lang.management.BufferPoolMXBean;
import java.lang.management.ManagementFactory;
import java.net.Socket;
import org.junit.jupiter.api.Test;

class MemoryTest {
  private static final int MOUNTS = 500;

  @Test
  void mountsThatComeAndGoTakeLittleAndLeaveNoDirectMemory() throws IOException {
    ThreadMXBean threads = ManagementFactory.getPlatformMXBean(ThreadMXBean.class);
    try (TestStation radio = new TestStation()) {
      long direct = directBytes();
      long allocated = threads.getTotalThreadAllocatedBytes();
      for (int i = 0; i < MOUNTS; i++) {
        try (Socket source = radio.source("/live" + i, "")) {
          write(source, "sound");
          source.shutdownOutput();
          assertThat(rest(source)).isEmpty();
        }
        assertThat(directBytes() - direct).as("after %d mounts", i).isLessThan(4_000_000);
      }

      assertThat((threads.getTotalThreadAllocatedBytes() - allocated) / MOUNTS).isLessThan(300_000);
      assertThat(radio.status().mounts()).hasSize(1);
    }
  }

  private static long directBytes() {
    return ManagementFactory.getPlatformMXBeans(BufferPoolMXBean.class).stream()
        .mapToLong(BufferPoolMXBean::getMemoryUsed)
        .sum();
  }
}
