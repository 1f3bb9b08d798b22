package duppy.servlet;

import jakarta.servlet.ServletOutputStream;
import jakarta.servlet.ServletResponse;
import jakarta.servlet.ServletResponseWrapper;
import jakarta.servlet.WriteListener;
import jakarta.servlet.http.HttpServletResponse;
import jakarta.servlet.http.HttpServletResponseWrapper;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Objects;

/** Runs a listener of non-blocking writes at its request's priority. */
final class RankedResponse extends HttpServletResponseWrapper {
  private final Visit<?> visit;

  private RankedResponse(Visit<?> visit, HttpServletResponse response) {
    super(response);
    this.visit = visit;
  }

  /** A later dispatch may bring the wrapper back, under those of others. */
  static HttpServletResponse of(Visit<?> visit, HttpServletResponse response) {
    for (ServletResponse each = response;
        each instanceof ServletResponseWrapper wrapper;
        each = wrapper.getResponse()) {
      if (each instanceof RankedResponse ranked && ranked.visit.equals(visit)) {
        return response;
      }
    }
    return visit.wrappers.of(
        response, HttpServletResponse.class, original -> new RankedResponse(visit, original));
  }

  @Override
  public ServletOutputStream getOutputStream() throws IOException {
    return visit.wrappers.latestOf(
        this, super.getOutputStream(), ServletOutputStream.class, Output::new);
  }

  private final class Output extends ServletOutputStream {
    private final ServletOutputStream out;

    Output(ServletOutputStream out) {
      this.out = out;
    }

    @Override
    public void setWriteListener(WriteListener listener) {
      out.setWriteListener(new RankedListener(visit, Objects.requireNonNull(listener, "listener")));
    }

    @Override
    public boolean isReady() {
      return out.isReady();
    }

    @Override
    public void write(int oneByte) throws IOException {
      out.write(oneByte);
    }

    @Override
    public void write(byte[] bytes, int offset, int length) throws IOException {
      out.write(bytes, offset, length);
    }

    @Override
    public void write(ByteBuffer bytes) throws IOException {
      out.write(bytes);
    }

    /** Jetty encodes text in the response's charset, which the inherited method does not. */
    @Override
    public void print(String text) throws IOException {
      out.print(text);
    }

    @Override
    public void println(String text) throws IOException {
      out.println(text);
    }

    @Override
    public void flush() throws IOException {
      out.flush();
    }

    @Override
    public void close() throws IOException {
      out.close();
    }
  }

  private record RankedListener(Visit<?> visit, WriteListener listener) implements WriteListener {
    @Override
    public void onWritePossible() throws IOException {
      try (var _ = visit.join()) {
        listener.onWritePossible();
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
