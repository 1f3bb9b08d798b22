package duppy.servlet;

import java.io.IOException;
import java.io.Reader;

/** Tells a visit of each wait for its body, when that is read as text. */
final class BodyReader extends Reader {
  private final Visit<?> visit;
  private final Reader body;

  BodyReader(Visit<?> visit, Reader body) {
    this.visit = visit;
    this.body = body;
  }

  @Override
  public int read(char[] text, int offset, int length) throws IOException {
    return visit.read(() -> body.read(text, offset, length));
  }

  @Override
  public boolean ready() throws IOException {
    return body.ready();
  }

  @Override
  public void close() throws IOException {
    body.close();
  }
}
