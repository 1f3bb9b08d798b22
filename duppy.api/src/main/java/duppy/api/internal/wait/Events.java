package duppy.api.internal.wait;

import duppy.api.Event;
import duppy.api.ivar.IVar;
import java.nio.channels.SelectableChannel;
import java.nio.channels.SelectionKey;
import java.time.Duration;
import java.util.Objects;

/** The kinds of {@link Event}. */
public final class Events {
  private Events() {}

  /** A time after the wait began. */
  public record Delay(Duration duration) implements Event {
    public Delay {
      Objects.requireNonNull(duration, "delay");
    }

    @Override
    public String toString() {
      return "delay(" + duration + ")";
    }
  }

  /** A time on the scheduler's clock. */
  public record Deadline(Duration time) implements Event {
    public Deadline {
      Objects.requireNonNull(time, "time");
    }

    @Override
    public String toString() {
      return "deadline(" + time + ")";
    }
  }

  /** One operation of a channel. */
  public record Ready(SelectableChannel channel, int operation) implements Event {
    public Ready {
      if ((channel.validOps() & operation) == 0) {
        throw new IllegalArgumentException(
            "Channel " + channel + " can never be ready to " + nameOf(operation) + ".");
      }
    }

    @Override
    public String toString() {
      return nameOf(operation) + "(" + channel + ")";
    }

    private static String nameOf(int operation) {
      return switch (operation) {
        case SelectionKey.OP_READ -> "read";
        case SelectionKey.OP_WRITE -> "write";
        case SelectionKey.OP_ACCEPT -> "accept";
        default -> "connect";
      };
    }
  }

  /** The outcome of a cell. */
  public record Filled(IVar<?> cell) implements Event {
    public Filled {
      Objects.requireNonNull(cell, "cell");
    }

    @Override
    public String toString() {
      return "filled(IVar@" + Integer.toHexString(System.identityHashCode(cell)) + ")";
    }
  }
}
