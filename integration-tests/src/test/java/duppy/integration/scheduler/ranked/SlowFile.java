package duppy.integration.scheduler.ranked;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.RandomAccessFile;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.nio.file.Path;

/** A named pipe, whose reader blocks its carrier in the kernel, as on a slow disk or resolver. */
final class SlowFile implements AutoCloseable {
  enum Reader {
    JAVA_IO,
    NATIVE_CODE
  }

  private final String path;
  private final RandomAccessFile file;

  SlowFile(Path folder) throws IOException, InterruptedException {
    path = folder.resolve("pipe").toString();
    assertThat(new ProcessBuilder("mkfifo", path).start().waitFor()).isZero();
    file = new RandomAccessFile(path, "rw");
  }

  void read(Reader reader) throws IOException {
    if (reader == Reader.JAVA_IO) {
      file.read();
      return;
    }
    try (Arena arena = Arena.ofConfined()) {
      int descriptor = libc("open", arena.allocateFrom(path).address(), 0, 0);
      assertThat(libc("read", descriptor, arena.allocate(1).address(), 1)).isOne();
      libc("close", descriptor, 0, 0);
    }
  }

  void endReads(int count) throws IOException {
    file.write(new byte[count]);
  }

  @SuppressWarnings("restricted")
  private static int libc(String function, long first, long second, long third) {
    Linker linker = Linker.nativeLinker();
    FunctionDescriptor type = FunctionDescriptor.of(JAVA_INT, JAVA_LONG, JAVA_LONG, JAVA_LONG);
    try {
      return (int)
          linker
              .downcallHandle(linker.defaultLookup().findOrThrow(function), type)
              .invokeExact(first, second, third);
    } catch (Throwable failure) {
      throw new LinkageError(function, failure);
    }
  }

  @Override
  public void close() throws IOException {
    file.close();
  }
}
