package duppy.servlet;

import jakarta.servlet.ReadListener;
import jakarta.servlet.ServletInputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Objects;

/** Tells a visit of each wait for its body, and runs a listener at its priority. */
final class BodyStream extends ServletInputStream {
  private final Visit<?> visit;
  private final ServletInputStream body;

  BodyStream(Visit<?> visit, ServletInputStream body) {
    this.visit = visit;
    this.body = body;
  }

  @Override
  public int read() throws IOException {
    int next;
    visit.beforeRead(Thread.currentThread());
    try {
      next = body.read();
    } catch (Throwable failure) {
      visit.endWait();
      throw failure;
    }
    visit.afterRead(next < 0 ? 0 : 1);
    return next;
  }

  @Override
  public int read(byte[] bytes, int offset, int length) throws IOException {
    return visit.read(() -> body.read(bytes, offset, length));
  }

  @Override
  public int read(ByteBuffer bytes) throws IOException {
    return visit.read(() -> body.read(bytes));
  }

  @Override
  public int readLine(byte[] bytes, int offset, int length) throws IOException {
    return visit.read(() -> body.readLine(bytes, offset, length));
  }

  @Override
  public int available() throws IOException {
    return body.available();
  }

  @Override
  public boolean isFinished() {
    return body.isFinished();
  }

  /** If it is not, the listener waits from here. It may be called before this returns. */
  @Override
  public boolean isReady() {
    visit.beforeRead(null);
    boolean isReady = body.isReady();
    if (isReady || body.isFinished()) {
      visit.afterRead(0);
    }
    return isReady;
  }

  @Override
  public void setReadListener(ReadListener listener) {
    Objects.requireNonNull(listener, "listener");
    visit.beforeRead(null);
    body.setReadListener(new RankedListener(visit, listener));
  }

  @Override
  public void close() throws IOException {
    body.close();
  }

  private record RankedListener(Visit<?> visit, ReadListener listener) implements ReadListener {
    @Override
    public void onDataAvailable() throws IOException {
      try (var _ = visit.join()) {
        visit.afterRead(0);
        listener.onDataAvailable();
      }
    }

    @Override
    public void onAllDataRead() throws IOException {
      try (var _ = visit.join()) {
        visit.afterRead(0);
        listener.onAllDataRead();
      }
    }

    @Override
    public void onError(Throwable failure) {
      try (var _ = visit.join()) {
        listener.onError(failure);
      }
    }
  }
}
