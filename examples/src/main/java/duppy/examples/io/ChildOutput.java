package duppy.examples.io;

import duppy.api.Priority;
import duppy.api.Scheduler;
import duppy.api.ivar.IVar;
import duppy.api.sync.Scope;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeoutException;

/** Reads a child process's output. Java cannot select on its pipe, so the read is Threaded. */
public final class ChildOutput {
  private static final Priority PIPES = Priority.threaded(40);
  private static final int MAX_BYTES = 1 << 20;

  private ChildOutput() {}

  /** Parks until {@code command} has ended well, and returns all that it printed. */
  public static byte[] of(Scheduler<Priority> scheduler, List<String> command, Duration timeout)
      throws IOException {
    Process child =
        scheduler.call(PIPES, new ProcessBuilder(command).redirectErrorStream(true)::start);
    try {
      return Scope.withTimeout(scheduler, timeout, () -> collect(scheduler, child));
    } catch (TimeoutException late) {
      throw new IOException("The command did not end in time.", late);
    } finally {
      child.descendants().forEach(ProcessHandle::destroyForcibly);
      child.toHandle().destroyForcibly();
    }
  }

  private static byte[] collect(Scheduler<Priority> scheduler, Process child) throws IOException {
    child.getOutputStream().close();
    // Neither a call nor a fork: no interrupt ends this read, so it stays behind until the kill.
    byte[] output =
        scheduler.spawn(PIPES, () -> child.getInputStream().readNBytes(MAX_BYTES + 1)).join();
    if (output.length > MAX_BYTES) {
      throw new IOException("The command printed more than " + MAX_BYTES + " bytes.");
    }
    int status = IVar.from(child.onExit()).join().exitValue();
    if (status != 0) {
      throw new IOException("The command ended with status " + status + ".");
    }
    return output;
  }
}
